// LAPACK's Cholesky and LU routines, and the inverses.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {

Operator cholesky_product(const View& factor, Flag uplo)
{
    const View T = factor.triangle(uplo.letter);
    return uplo.letter == 'L' ? T.op() * T.op('C') : T.op('C') * T.op();
}

namespace {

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

Operator identity(Index n)
{
    return interchanges(n, nullptr, 0);
}

void trtri(Problem& p)
{
    const Flag uplo = p.uplo();
    const Flag diag = p.diag();
    const Index n = p.size();
    const Matrix* A = written(p.dominant(triangle(n, uplo, diag)));
    p.call_with_info({uplo, diag, n, A}, product(n, n, n) / 6);
    p.expect(after(*A).op() * before(*A).op(), identity(n));
}

void trtrs(Problem& p)
{
    const Flag uplo = p.uplo();
    const Flag trans = p.trans();
    const Flag diag = p.diag();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = p.dominant(triangle(n, uplo, diag));
    const Matrix* B = written(p.matrix(n, nrhs));
    p.call_with_info({uplo, trans, diag, n, nrhs, A, B}, product(n, n, nrhs) / 2);
    p.expect(before(*A).op(trans.letter) * after(*B).op(), before(*B).op());
}

/// lauum, or with `Inverts` potri.
template <bool Inverts>
void lauum(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Matrix* A = written(p.dominant(half(n, uplo, Symmetry::Hermitian)));
    p.call_with_info({uplo, n, A}, product(n, n, n) / (Inverts ? 3 : 6));
    const View T = before(*A).triangle(uplo.letter);
    if (Inverts) {
        p.expect(after(*A).op() * cholesky_product(T, uplo), identity(n));
    } else {
        p.expect(after(*A).op(), uplo.letter == 'L' ? T.op('C') * T.op() : T.op() * T.op('C'));
    }
}

void getri(Problem& p)
{
    const Index n = p.size();
    const Index lwork = 256 * n;
    const Matrix* A = written(p.dominant({n, n}));
    const int* pivots = random_pivots(p, n, n);
    std::vector<Argument> arguments{n, A, pivots};
    if (p.is_fortran()) {
        arguments.insert(arguments.end(), {Bare{p.array(lwork, p.precision)}, lwork});
    }
    p.call_with_info(arguments, 2 * product(n, n, n) / 3);
    const Operator P = interchanges(n, pivots, n);
    p.expect(lu_product(before(*A)) * after(*A).op(), P);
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
                {"trtri", "sdcz", "n", "LU,NU", trtri},
                {"trtrs", "sdcz", "nr", "LU,NTC,NU", trtrs},
                {"lauum", "sdcz", "n", "LU", lauum<false>},
                {"potri", "sdcz", "n", "LU", lauum<true>},
                {"getri", "sdcz", "n", "", getri},
                {"laswp", "sdcz", "mnk", "", laswp},
            }};
}

} // namespace bench
