// LAPACK's factorizations and solvers.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

/// The matrix whose Cholesky factor is in the given triangle.
Operator cholesky_product(const View& factor, Flag uplo)
{
    const View T = factor.triangle(uplo.letter);
    return uplo.letter == 'L' ? T.op() * T.op('C') : T.op('C') * T.op();
}

Operator lu_product(const View& factors)
{
    return factors.triangle('L', true).op() * factors.triangle('U').op();
}

void potrf(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Matrix* A = written(p.dominant(half(n, uplo, Symmetry::Hermitian)));
    p.call_with_info({uplo, n, A}, product(n, n, n) / 6);
    p.expect(cholesky_product(after(*A), uplo), before(*A).op());
}

template <bool Factors>
void posv(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index nrhs = p.size();
    Matrix* A = p.dominant(half(n, uplo, Symmetry::Hermitian));
    A->written = Factors;
    const Matrix* B = written(p.matrix(n, nrhs));
    p.call_with_info({uplo, n, nrhs, A, B}, (Factors ? product(n, n, n) / 6 : 0) + product(n, n, nrhs));
    p.expect((Factors ? before(*A).op() : cholesky_product(before(*A), uplo)) * after(*B).op(),
             before(*B).op());
}

void getrf(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index steps = std::min(m, n);
    const Matrix* A = written(p.matrix(m, n));
    const int* pivots = p.integers(steps);
    p.call_with_info({m, n, A, pivots},
                     product(std::max(m, n), steps, steps) / 2 - product(steps, steps, steps) / 6);
    p.expect(lu_product(after(*A)), interchanges(m, pivots, steps) * before(*A).op());
}

void gesv(Problem& p)
{
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = written(p.matrix(n, n));
    const Matrix* B = written(p.matrix(n, nrhs));
    const int* pivots = p.integers(n);
    p.call_with_info({n, nrhs, A, pivots, B}, product(n, n, n) / 3 + product(n, n, nrhs));
    // Through the factors, whose growth sets the scale of the rounding errors.
    const Operator P = interchanges(n, pivots, n);
    p.expect(lu_product(after(*A)), P * before(*A).op());
    p.expect(lu_product(after(*A)) * after(*B).op(), P * before(*B).op());
}

int* random_pivots(Problem& p, Index rows, Index count)
{
    int* pivots = p.integers(count);
    for (Index i = 0; i < count; ++i) {
        pivots[i] = static_cast<int>(i + 1 + p.random.below(rows - i));
    }
    return pivots;
}

void getrs(Problem& p)
{
    const Flag trans = p.trans();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = p.dominant({n, n});
    const Matrix* B = written(p.matrix(n, nrhs));
    const int* pivots = random_pivots(p, n, n);
    p.call_with_info({trans, n, nrhs, A, pivots, B}, product(n, n, nrhs));
    const Operator P = interchanges(n, pivots, n);
    const Operator L = before(*A).triangle('L', true).op(trans.letter);
    const Operator U = before(*A).triangle('U').op(trans.letter);
    if (trans.letter == 'N') {
        p.expect(L * U * after(*B).op(), P * before(*B).op());
    } else {
        p.expect(U * L * P * after(*B).op(), before(*B).op());
    }
}

void laswp(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index count = std::min(m, p.size());
    const Matrix* A = written(p.matrix(m, n));
    const int* pivots = random_pivots(p, m, count);
    p.call({n, A, Index{1}, count, pivots, Index{1}}, 0, Reuse::Freely);
    p.expect(after(*A).op(), interchanges(m, pivots, count) * before(*A).op());
}

} // namespace

Family lapack()
{
    return {"lapack",
            {
                {"potrf", "sdcz", "n", "LU", potrf},
                {"potrs", "sdcz", "nr", "LU", posv<false>},
                {"posv", "sdcz", "nr", "LU", posv<true>},
                {"getrf", "sdcz", "mn", "", getrf},
                {"getrs", "sdcz", "nr", "NTC", getrs},
                {"gesv", "sdcz", "nr", "", gesv},
                {"laswp", "sdcz", "mnk", "", laswp},
            }};
}

} // namespace bench
