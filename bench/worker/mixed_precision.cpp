// The solvers that factor in single precision and refine in double.
#include "problem.hpp"
#include "routines.hpp"

#include <cmath>

namespace bench {
namespace {

/// Binds the routine, given its arguments up to B.
void call_with_work(Problem& p, std::vector<Argument> arguments, const Matrix* A, const Matrix* B,
                    double multiply_adds)
{
    const Index n = B->shape.rows;
    const Index nrhs = B->shape.cols;
    const Matrix* X = written(p.matrix(n, nrhs));
    arguments.emplace_back(X);
    if (p.is_fortran()) {
        const Precision single{p.precision.is_complex() ? 'c' : 's'};
        arguments.insert(arguments.end(),
                         {Bare{p.array(n * nrhs, p.precision)}, Bare{p.array(n * (n + nrhs), single)}});
        if (p.precision.is_complex()) {
            arguments.emplace_back(Bare{p.array(n, p.precision.real())});
        }
    }
    arguments.emplace_back(p.integers(1));
    p.call_with_info(arguments, multiply_adds + product(n, n, nrhs));
    // LAPACK stops refining by a test on the infinity norm of A, which is up to sqrt(n) times the length of a
    // row.
    p.expect([=, &p] {
        return distance(before(*A).op() * after(*X).op(), before(*B).op(), p.random) / std::sqrt(n);
    });
}

void gesv(Problem& p)
{
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = written(p.matrix(n, n));
    const Matrix* B = p.matrix(n, nrhs);
    call_with_work(p, {n, nrhs, A, p.integers(n), B}, A, B, product(n, n, n) / 3);
}

void posv(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = written(p.dominant(half(n, uplo, Symmetry::Hermitian)));
    const Matrix* B = p.matrix(n, nrhs);
    call_with_work(p, {uplo, n, nrhs, A, B}, A, B, product(n, n, n) / 6);
}

} // namespace

Family mixed_precision()
{
    return {"lapack",
            {
                {"mixed_gesv", "dz", "nr", "", gesv, {"dsgesv", "zcgesv"}},
                {"mixed_posv", "dz", "nr", "LU", posv, {"dsposv", "zcposv"}},
            }};
}

} // namespace bench
