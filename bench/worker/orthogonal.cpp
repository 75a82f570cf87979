// QR, LQ and least squares.
#include <bit>

#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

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

Family orthogonal()
{
    return {"lapack",
            {
                {"geqrf", "sdcz", "mn", "", geqrf<false>},
                {"gelqf", "sdcz", "mn", "", geqrf<true>},
                {"orgqr", "sdcz", "mn", "", orgqr, {"sorgqr", "dorgqr", "cungqr", "zungqr"}},
                {"ormqr", "sdcz", "mn", "LR,NT", ormqr, {"sormqr", "dormqr", "cunmqr", "zunmqr"}},
                {"geqp3", "sdcz", "mn", "", geqp3},
                {"gels", "sdcz", "mnr", "", gels},
            }};
}

} // namespace bench
