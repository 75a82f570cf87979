// Level 1 BLAS, checked entry by entry.
#include "problem.hpp"
#include "routines.hpp"

#include <cmath>

namespace bench {
namespace {

/// A two-by-two matrix, by rows, that acts on each pair of entries of x and y.
using Mixing = std::array<Complex, 4>;

void expect_mixed(Problem& p, const Matrix* x, const Matrix* y, const Mixing& H)
{
    p.expect([=] {
        double worst = 0;
        for (Index i = 0; i < x->shape.rows; ++i) {
            const Sum xi{x->before(i)};
            const Sum yi{y->before(i)};
            worst = std::max({worst, distance({x->after(i)}, times(H[0], xi) + times(H[1], yi)),
                              distance({y->after(i)}, times(H[2], xi) + times(H[3], yi))});
        }
        return worst;
    });
}

/// Sum of `term(i)` for each i below n.
template <typename Term>
Sum total(Index n, Term term)
{
    Sum sum;
    for (Index i = 0; i < n; ++i) {
        sum = sum + term(i);
    }
    return sum;
}

double magnitude(Complex value)
{
    return std::abs(value.real()) + std::abs(value.imag());
}

template <bool ScalesY>
void axpy(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = p.vector(n);
    const Matrix* y = written(p.vector(n));
    if (ScalesY) {
        p.call({n, p.alpha(), x, p.beta(), y}, 1.5 * product(n, 1), p.accumulating());
    } else {
        p.call({n, p.alpha(), x, y}, product(n, 1), Reuse::Freely);
    }
    expect_mixed(p, x, y, {1, 0, p.alpha(), ScalesY ? p.beta() : 1});
}

template <bool Swaps>
void copy(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = Swaps ? written(p.vector(n)) : p.vector(n);
    const Matrix* y = written(p.vector(n));
    p.call({n, x, y}, 0, Reuse::Freely);
    expect_mixed(p, x, y, Swaps ? Mixing{0, 1, 1, 0} : Mixing{1, 0, 1, 0});
}

template <bool RealFactor>
void scal(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = written(p.vector(n));
    // Near the unit circle, so that repeated scaling stays in range, but no value with a short cut.
    const Complex alpha = RealFactor || !p.precision.is_complex() ? Complex(-1 - 0x1p-16) : Complex(0.6, 0.8);
    p.call({n, RealFactor ? Argument(Real{alpha.real()}) : alpha, x}, product(n, 1) / (RealFactor ? 4 : 2),
           Reuse::Freely);
    expect_mixed(p, x, x, {alpha, 0, 0, alpha});
}

template <bool Modified>
void rot(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = written(p.vector(n));
    const Matrix* y = written(p.vector(n));
    const double c = 0.6;
    const double s = 0.8;
    const double multiply_adds = product(n, 3) / (p.precision.is_complex() ? 2 : 1);
    if (Modified) {
        const Matrix* parameters = p.array(5, p.precision);
        Index i = 0;
        for (const double value : {-1.0, c, -s, s, c}) {
            parameters->set(i++, 0, value);
        }
        p.call({n, x, y, Bare{parameters}}, multiply_adds, Reuse::Freely);
    } else {
        p.call({n, x, y, Real{c}, Real{s}}, multiply_adds, Reuse::Freely);
    }
    expect_mixed(p, x, y, {c, s, -s, c});
}

void rotg(Problem& p)
{
    const Matrix* a = written(p.array(1, p.precision));
    const Matrix* b = written(p.array(1, p.precision));
    const Matrix* c = written(p.array(1, p.precision.real()));
    const Matrix* s = written(p.array(1, p.precision));
    p.call({Bare{a}, Bare{b}, Bare{c}, Bare{s}}, 0, Reuse::Never);
    p.expect([=] {
        const Sum r{a->after(0)};
        return std::max(distance(times(c->after(0), r), {a->before(0)}),
                        distance(times(std::conj(s->after(0)), r), {b->before(0)}));
    });
}

void rotmg(Problem& p)
{
    const Matrix* d1 = written(p.array(1, p.precision));
    const Matrix* d2 = written(p.array(1, p.precision));
    const Matrix* parameters = written(p.array(5, p.precision));
    const Matrix* x = written(p.array(1, p.precision));
    const double y = 0.5;
    d1->set(0, 0, 2);
    d2->set(0, 0, 3);
    p.call({Bare{d1}, Bare{d2}, Bare{x}, Real{y}, Bare{parameters}}, 0, Reuse::Never);
    p.expect([=] {
        return distance({d1->after(0) * std::norm(x->after(0))},
                        {d1->before(0) * std::norm(x->before(0)) + d2->before(0) * y * y});
    });
}

enum class Dot : unsigned char { Plain, Conjugated, Widened, Offset };

template <Dot Kind>
void dot(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = p.vector(n);
    const Matrix* y = p.vector(n);
    const Matrix* output = nullptr;
    const Complex offset = Kind == Dot::Offset ? p.beta() : 0;
    std::vector<Argument> arguments{n, x, y};
    if (Kind == Dot::Offset) {
        arguments.insert(arguments.begin() + 1, offset);
    }
    if (p.precision.is_complex() && !p.is_fortran()) {
        output = written(p.array(1, p.precision));
        arguments.emplace_back(Bare{output});
        p.c_suffix = "_sub";
    }
    p.call(arguments, product(n, 1), Reuse::Freely, Kind == Dot::Widened ? Result::Double : Result::Scalar);
    p.expect([=, &p] {
        const Sum sum = total(n, [=](Index i) {
            return Sum{(Kind == Dot::Conjugated ? std::conj(x->before(i)) : x->before(i)) * y->before(i)};
        });
        return distance({output != nullptr ? output->after(0) : p.returned}, sum + Sum{offset});
    });
}

template <bool Euclidean>
void norm(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = p.vector(n);
    p.call({n, x}, product(n, 1) / (Euclidean ? 1 : 2) / (p.precision.is_complex() ? 2 : 1), Reuse::Freely,
           Result::Real);
    p.expect([=, &p] {
        const Sum sum = total(
            n, [=](Index i) { return Sum{Euclidean ? std::norm(x->before(i)) : magnitude(x->before(i))}; });
        return distance({p.returned}, {Euclidean ? std::sqrt(sum.value) : sum.value});
    });
}

void iamax(Problem& p)
{
    const Index n = p.size();
    const Matrix* x = p.vector(n);
    p.call({n, x}, 0, Reuse::Freely, Result::Integer);
    p.expect([=, &p] {
        double largest = 0;
        for (Index i = 0; i < n; ++i) {
            largest = std::max(largest, magnitude(x->before(i)));
        }
        const Index found = static_cast<Index>(p.returned.real()) - (p.is_fortran() ? 1 : 0);
        return distance({found >= 0 && found < n ? magnitude(x->before(found)) : -1}, {largest});
    });
}

} // namespace

Family level1()
{
    return {"1",
            {
                {"axpy", "sdcz", "n", "", axpy<false>},
                {"axpby", "sdcz", "n", "", axpy<true>},
                {"copy", "sdcz", "n", "", copy<false>},
                {"swap", "sdcz", "n", "", copy<true>},
                {"scal", "sdcz", "n", "", scal<false>},
                {"scal", "cz", "n", "", scal<true>, {"csscal", "zdscal"}},
                {"rot", "sdcz", "n", "", rot<false>, {"srot", "drot", "csrot", "zdrot"}},
                {"rotm", "sd", "n", "", rot<true>},
                {"rotg", "sdcz", "", "", rotg},
                {"rotmg", "sd", "", "", rotmg},
                {"dot", "sdcz", "n", "", dot<Dot::Conjugated>, {"sdot", "ddot", "cdotc", "zdotc"}},
                {"dotu", "cz", "n", "", dot<Dot::Plain>},
                {"dsdot", "s", "n", "", dot<Dot::Widened>, {"dsdot"}},
                {"sdsdot", "s", "n", "", dot<Dot::Offset>, {"sdsdot"}},
                {"nrm2", "sdcz", "n", "", norm<true>, {"snrm2", "dnrm2", "scnrm2", "dznrm2"}},
                {"asum", "sdcz", "n", "", norm<false>, {"sasum", "dasum", "scasum", "dzasum"}},
                {"iamax", "sdcz", "n", "", iamax, {"isamax", "idamax", "icamax", "izamax"}},
            }};
}

} // namespace bench
