#include "reflectors.hpp"

#include <cmath>

namespace bench {
namespace {

double squared_norm(const Matrix& x)
{
    double sum = 0;
    for (Index i = 0; i < x.shape.rows; ++i) {
        sum += std::norm(x.before(i));
    }
    return sum;
}

/// k Householder vectors of length n, with the ones and zeros that LAPACK implies written out.
struct Reflectors {
    Reflectors(Problem& p, Flag direct, Flag storev, Index length, Index count)
        : n(length), k(count), forward(direct.letter == 'F'), by_columns(storev.letter == 'C'),
          V(by_columns ? p.matrix(n, k) : p.matrix(k, n))
    {
        const Index first = forward ? 0 : n - k;
        for (Index j = 0; j < k; ++j) {
            for (Index i = forward ? 0 : j; i <= (forward ? j : k - 1); ++i) {
                V->set(by_columns ? first + i : j, by_columns ? j : first + i, i == j ? 1 : 0);
            }
        }
    }

    Complex entry(Index i, Index j) const
    {
        return by_columns ? V->before(i, j) : std::conj(V->before(j, i));
    }
    Shape factor_shape() const { return triangle(k, {forward ? 'U' : 'L'}, {'N'}); }

    /// The identity minus the block reflector whose triangular factor is T.
    Operator correction(const Operator& T) const
    {
        return before(*V).op(by_columns ? 'N' : 'C') * T * before(*V).op(by_columns ? 'C' : 'N');
    }

    Index n;
    Index k;
    bool forward;
    bool by_columns;
    const Matrix* V;
};

void expect_reflected(Problem& p, Flag side, const Operator& correction, const Matrix* C)
{
    const Operator input = before(*C).op();
    p.expect(after(*C).op() + from_side(side, correction, input), input);
}

/// The product of lasr's rotations, or its transpose.
Operator rotations(Index order, Flag pivot, bool forward, const Matrix* c, const Matrix* s, bool transposed)
{
    return {order, [=](Probe x) {
                for (Index step = 0; step < order - 1; ++step) {
                    const Index k = forward != transposed ? step : order - 2 - step;
                    Sum& first = x[pivot.letter == 'T' ? 0 : k];
                    Sum& second = x[pivot.letter == 'B' ? order - 1 : k + 1];
                    const Complex sine = transposed ? -s->before(k) : s->before(k);
                    const Sum rotated = times(c->before(k), first) + times(sine, second);
                    second = times(c->before(k), second) + times(-sine, first);
                    first = rotated;
                }
                return x;
            }};
}

} // namespace

void larfg(Problem& p)
{
    const Index tail = std::max<Index>(1, p.size() - 1);
    const Matrix* alpha = written(p.array(1, p.precision));
    const Matrix* x = written(p.vector(tail));
    const Matrix* tau = written(p.array(1, p.precision));
    p.has_layout = false;
    p.call({tail + 1, Bare{alpha}, x, Bare{tau}}, 1.5 * product(tail, 1), Reuse::Never);
    p.expect([=] {
        const Complex head = alpha->before(0);
        const double beta = -std::copysign(std::sqrt(std::norm(head) + squared_norm(*x)), head.real());
        double worst =
            std::max(distance({alpha->after(0)}, {beta}), distance({tau->after(0)}, {1.0 - head / beta}));
        for (Index i = 0; i < tail; ++i) {
            worst = std::max(worst, distance({x->after(i) * (head - beta)}, {x->before(i)}));
        }
        return worst;
    });
}

void larf(Problem& p)
{
    const Flag side = p.side();
    const Index m = p.size();
    const Index n = p.size();
    const Matrix* v = p.vector(side.letter == 'L' ? m : n);
    const Matrix* C = written(p.matrix(m, n));
    const Complex tau = 2 / squared_norm(*v);
    p.call({side, m, n, v, tau, C, Bare{p.array(std::max(m, n), p.precision)}}, product(m, n, 2),
           Reuse::Freely);
    expect_reflected(p, side, tau * before(*v).op() * before(*v).op('C'), C);
}

void larft(Problem& p)
{
    const Flag direct{p.letter()};
    const Flag storev{p.letter()};
    const Index n = p.size();
    const Index k = std::min(n, p.size());
    const Reflectors H(p, direct, storev, n, k);
    const Matrix* tau = p.array(k, p.precision);
    for (Index j = 0; j < k; ++j) {
        double squares = 0;
        for (Index i = 0; i < n; ++i) {
            squares += std::norm(H.entry(i, j));
        }
        tau->set(j, 0, 2 / squares);
    }
    const Matrix* T = written(p.matrix(H.factor_shape()));
    p.call({direct, storev, n, k, H.V, Bare{tau}, T}, product(n, k, k) / 2 - product(k, k, k) / 6,
           Reuse::Freely);
    // Reflections keep lengths, so the scale of each entry stays as it is.
    const auto one_by_one = [=](Probe x) {
        for (Index step = 0; step < k; ++step) {
            const Index j = H.forward ? k - 1 - step : step;
            Complex along = 0;
            for (Index i = 0; i < n; ++i) {
                along += std::conj(H.entry(i, j)) * x[i].value;
            }
            for (Index i = 0; i < n; ++i) {
                x[i].value -= tau->before(j) * along * H.entry(i, j);
            }
        }
        return x;
    };
    p.expect(Operator{n, one_by_one} + H.correction(after(*T).op()), {n, std::identity()});
}

void larfb(Problem& p)
{
    const Flag side = p.side();
    const Flag trans = p.trans();
    const Flag direct{p.letter()};
    const Flag storev{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Index order = side.letter == 'L' ? m : n;
    const Index others = m + n - order;
    const Index k = std::min(order, p.size());
    const Reflectors H(p, direct, storev, order, k);
    const Matrix* T = p.dominant(H.factor_shape());
    const Matrix* C = written(p.matrix(m, n));
    std::vector<Argument> arguments{side, trans, direct, storev, m, n, k, H.V, T, C};
    if (p.is_fortran()) {
        arguments.emplace_back(p.matrix(others, k));
    }
    p.call(arguments, product(m, n, 2 * k) - product(others, k, k) / 2, Reuse::Never);
    expect_reflected(p, side, H.correction(before(*T).op(trans.letter)), C);
}

void lasr(Problem& p)
{
    const Flag side = p.side();
    const Flag pivot{p.letter()};
    const Flag direct{p.letter()};
    const Index m = p.size();
    const Index n = p.size();
    const Index order = side.letter == 'L' ? m : n;
    const Matrix* c = p.array(order, p.precision.real());
    const Matrix* s = p.array(order, p.precision.real());
    for (Index k = 0; k < order; ++k) {
        const Complex turn = std::polar(1.0, 3 * p.random.uniform());
        c->set(k, 0, turn.real());
        s->set(k, 0, turn.imag());
    }
    const Matrix* A = written(p.matrix(m, n));
    p.call({side, pivot, direct, m, n, Bare{c}, Bare{s}, A},
           product(m, n, 3) / (p.precision.is_complex() ? 2 : 1), Reuse::Freely);
    const Operator P = rotations(order, pivot, direct.letter == 'F', c, s, side.letter == 'R');
    p.expect(after(*A).op(), from_side(side, P, before(*A).op()));
}

} // namespace bench
