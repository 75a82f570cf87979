// Level 3 BLAS.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

using enum Symmetry;

void gemm(Problem& p)
{
    const Flag transa = p.trans();
    const Flag transb = p.trans();
    const Index m = p.size();
    const Index n = p.size();
    const Index k = p.size();
    const Matrix* A = p.matrix(m, k, transa);
    const Matrix* B = p.matrix(k, n, transb);
    const Matrix* C = written(p.matrix(m, n));
    p.call({transa, transb, m, n, k, p.alpha(), A, B, p.beta(), C}, product(m, n, k), p.accumulating());
    p.expect(after(*C).op(), p.alpha() * before(*A).op(transa.letter) * before(*B).op(transb.letter) +
                                 p.beta() * before(*C).op());
}

template <Symmetry Kind>
void symm(Problem& p)
{
    const Flag side = p.side();
    const Flag uplo = p.uplo();
    const Index m = p.size();
    const Index n = p.size();
    const Index order = side.letter == 'L' ? m : n;
    const Matrix* A = p.matrix(half(order, uplo, Kind));
    const Matrix* B = p.matrix(m, n);
    const Matrix* C = written(p.matrix(m, n));
    p.call({side, uplo, m, n, p.alpha(), A, B, p.beta(), C}, product(m, n, order), p.accumulating());
    p.expect(after(*C).op(),
             p.alpha() * from_side(side, before(*A).op(), before(*B).op()) + p.beta() * before(*C).op());
}

template <Symmetry Kind, int Products>
void rank_update(Problem& p)
{
    const Flag uplo = p.uplo();
    const Flag trans = p.trans();
    const Index n = p.size();
    const Index k = p.size();
    const Matrix* A = p.matrix(n, k, trans);
    const Matrix* B = Products == 2 ? p.matrix(n, k, trans) : A;
    const Matrix* C = written(p.matrix(half(n, uplo, Kind)));
    const auto scalar = [](Complex value) {
        return Kind == Hermitian ? Argument(Real{value.real()}) : value;
    };
    const char adjoint = Kind == Hermitian ? 'C' : 'T';
    const char second = trans.letter == 'N' ? adjoint : 'N';
    const double multiply_adds = Products * entries(C->shape) * product(k, 1);
    Operator update = before(*A).op(trans.letter) * before(*B).op(second);
    if (Products == 2) {
        p.call({uplo, trans, n, k, p.alpha(), A, B, scalar(p.beta()), C}, multiply_adds, p.accumulating());
        update = update + before(*B).op(trans.letter) * before(*A).op(second);
    } else {
        p.call({uplo, trans, n, k, scalar(p.alpha()), A, scalar(p.beta()), C}, multiply_adds,
               p.accumulating());
    }
    p.expect(after(*C).op(), p.alpha() * update + p.beta() * before(*C).op());
}

template <bool Solves>
void triangular(Problem& p)
{
    const Flag side = p.side();
    const Flag uplo = p.uplo();
    const Flag trans = p.trans();
    const Flag diag = p.diag();
    const Index m = p.size();
    const Index n = p.size();
    const Index order = side.letter == 'L' ? m : n;
    const Matrix* A = p.dominant(triangle(order, uplo, diag));
    const Matrix* B = written(p.matrix(m, n));
    p.call({side, uplo, trans, diag, m, n, p.alpha(), A, B}, product(m, n, order) / 2, Reuse::Never);
    const Operator input = p.alpha() * before(*B).op();
    const Operator output = after(*B).op();
    p.expect(from_side(side, before(*A).op(trans.letter), Solves ? output : input), Solves ? input : output);
}

} // namespace

Family level3()
{
    return {"3",
            {
                {"gemm", "sdcz", "mnk", "NTC,NTC", gemm},
                {"symm", "sdcz", "mn", "LR,LU", symm<Symmetric>},
                {"hemm", "cz", "mn", "LR,LU", symm<Hermitian>},
                {"syrk", "sdcz", "nk", "LU,NT", rank_update<Symmetric, 1>},
                {"herk", "cz", "nk", "LU,NC", rank_update<Hermitian, 1>},
                {"syr2k", "sdcz", "nk", "LU,NT", rank_update<Symmetric, 2>},
                {"her2k", "cz", "nk", "LU,NC", rank_update<Hermitian, 2>},
                {"trmm", "sdcz", "mn", "LR,LU,NTC,NU", triangular<false>},
                {"trsm", "sdcz", "mn", "LR,LU,NTC,NU", triangular<true>},
            }};
}

} // namespace bench
