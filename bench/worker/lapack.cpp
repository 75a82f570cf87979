// LAPACK's factorizations and solvers.
#include <bit>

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

/// Cuts a vector short, or fills it with zeros.
Operator resized(Index from, Index to)
{
    return {from, [=](Probe x) {
                x.resize(to);
                return x;
            }};
}

/// The product of the k reflections that QR leaves in the columns of A, or LQ in its rows.
Operator reflections(const View& A, const View& tau, Index k, bool by_rows)
{
    const Index m = by_rows ? A.shape.cols : A.shape.rows;
    const auto at = [](const View& X, Index i, Index j) {
        return X.after_call ? X.matrix->after(i, j) : X.matrix->before(i, j);
    };
    return {m, [=](Probe x) {
                std::vector<Complex> v(x.size());
                // Reflections spread the errors evenly.
                double squares = 0;
                for (const Sum& entry : x) {
                    squares += entry.squares / static_cast<double>(m);
                }
                for (Index step = 0; step < k; ++step) {
                    const Index j = by_rows ? step : k - 1 - step;
                    Complex along = 0;
                    for (Index i = j; i < m; ++i) {
                        const Complex stored = by_rows ? std::conj(at(A, j, i)) : at(A, i, j);
                        v[i] = i == j ? 1 : stored;
                        along += std::conj(v[i]) * x[i].value;
                    }
                    along *= by_rows ? std::conj(at(tau, j, 0)) : at(tau, j, 0);
                    for (Index i = j; i < m; ++i) {
                        x[i].value -= along * v[i];
                    }
                }
                for (Sum& entry : x) {
                    entry.squares = std::max(entry.squares, squares);
                }
                return x;
            }};
}

/// Binds a routine whose last Fortran arguments are a workspace, ample for every library, and its size.
void call_with_work(Problem& p, std::vector<Argument> arguments, Index order, double multiply_adds)
{
    if (p.is_fortran()) {
        const Index size = 256 * order + 8192;
        arguments.emplace_back(Bare{p.array(size, p.precision)});
        arguments.emplace_back(size);
    }
    p.call_with_info(arguments, multiply_adds);
}

template <bool ByRows>
void geqrf(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index k = std::min(m, n);
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* tau = written(p.array(k, p.precision));
    call_with_work(p, {m, n, A, Bare{tau}}, std::max(m, n),
                   product(std::max(m, n), k, k) - product(k, k, k) / 3);
    const Operator Q = reflections(after(*A), after(*tau), k, ByRows);
    p.expect(ByRows ? after(*A).triangle('L').op() * resized(n, k) * Q
                    : Q * resized(k, m) * after(*A).triangle('U').op(),
             before(*A).op());
}

/// Makes the first k columns of A those of an orthogonal matrix in factored form.
Operator random_reflections(const Matrix* A, const Matrix* tau, Index k)
{
    for (Index j = 0; j < k; ++j) {
        double squares = 1;
        for (Index i = j + 1; i < A->shape.rows; ++i) {
            squares += std::norm(A->before(i, j));
        }
        tau->set(j, 0, 2 / squares);
    }
    return reflections(before(*A), before(*tau), k, false);
}

void orgqr(Problem& p)
{
    const Index m = p.size();
    const Index n = std::min(m, p.size());
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* tau = p.array(n, p.precision);
    const Operator Q = random_reflections(A, tau, n);
    call_with_work(p, {m, n, n, A, Bare{tau}}, m, product(m, n, n) - product(n, n, n) / 3);
    p.expect(after(*A).op(), Q * resized(n, m));
}

void ormqr(Problem& p)
{
    const Flag side = p.side();
    const bool is_plain = p.letter() == 'N';
    const Index m = p.size();
    const Index n = p.size();
    const Index k = side.letter == 'L' ? m : n;
    const Matrix* A = p.matrix(k, k);
    const Matrix* tau = p.array(k, p.precision);
    const Matrix* C = written(p.matrix(m, n));
    const Operator Q = random_reflections(A, tau, k);
    const Flag trans{is_plain ? 'N' : (p.precision.is_complex() ? 'C' : 'T')};
    call_with_work(p, {side, trans, m, n, k, A, Bare{tau}, C}, std::max(m, n), product(m, n, k));
    p.expect(from_side(side, Q, (is_plain ? before(*C) : after(*C)).op()),
             (is_plain ? after(*C) : before(*C)).op());
}

void geqp3(Problem& p)
{
    const Index m = p.size();
    const Index n = p.size();
    const Index k = std::min(m, n);
    // The order is an input too, so it must be restored: a float has the room of an int, and 0 the same bits.
    const Matrix* order = written(p.array(n, {'s'}));
    for (Index j = 0; j < n; ++j) {
        order->set(j, 0, 0);
    }
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* tau = written(p.array(k, p.precision));
    std::vector<Argument> arguments{m, n, A, Bare{order}, Bare{tau}};
    if (p.is_fortran()) {
        arguments.insert(arguments.end(), {Bare{p.array(256 * (n + 1), p.precision)}, 256 * (n + 1)});
        if (p.precision.is_complex()) {
            arguments.emplace_back(Bare{p.array(n, p.precision)});
        }
    }
    p.call_with_info(arguments, product(std::max(m, n), k, k) - product(k, k, k) / 3);
    const Operator P{n, [=](const Probe& x) {
                         Probe y(x.size());
                         for (Index j = 0; j < n; ++j) {
                             y.at(std::bit_cast<int>(static_cast<float>(order->after(j, 0).real())) - 1) =
                                 x[j];
                         }
                         return y;
                     }};
    p.expect(reflections(after(*A), after(*tau), k, false) * resized(k, m) * after(*A).triangle('U').op(),
             before(*A).op() * P);
}

/// The residual of a least-squares solution is orthogonal to A's columns.
void gels(Problem& p)
{
    const Index m = p.size();
    const Index n = std::min(m, p.size());
    const Index nrhs = p.size();
    const Matrix* A = written(p.matrix(m, n));
    const Matrix* B = written(p.matrix(m, nrhs));
    call_with_work(p, {Flag{'N'}, m, n, nrhs, A, B}, std::max(n, nrhs),
                   product(m, n, n) - product(n, n, n) / 3 + 2 * product(m, n, nrhs));
    p.expect(before(*A).op('C') * before(*A).op() * resized(m, n) * after(*B).op(),
             before(*A).op('C') * before(*B).op());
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
                {"geqrf", "sdcz", "mn", "", geqrf<false>},
                {"gelqf", "sdcz", "mn", "", geqrf<true>},
                {"orgqr", "sdcz", "mn", "", orgqr, {"sorgqr", "dorgqr", "cungqr", "zungqr"}},
                {"ormqr", "sdcz", "mn", "LR,NT", ormqr, {"sormqr", "dormqr", "cunmqr", "zunmqr"}},
                {"geqp3", "sdcz", "mn", "", geqp3},
                {"gels", "sdcz", "mnr", "", gels},
            }};
}

} // namespace bench
