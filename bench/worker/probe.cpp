#include "probe.hpp"

#include <cmath>
#include <limits>
#include <type_traits>

namespace bench {
namespace {

double conjugate(double value)
{
    return value;
}

Complex conjugate(Complex value)
{
    return std::conj(value);
}

template <typename T>
Probe multiply(const View& view, char trans, const Probe& x)
{
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Complex>;
    const Shape shape = view.shape;
    const auto* data =
        reinterpret_cast<const T*>(view.after_call ? view.matrix->working : view.matrix->original);
    const bool hermitian = shape.symmetry == Symmetry::Hermitian;
    Probe y(trans == 'N' ? shape.rows : shape.cols);
    const auto add = [&](Index i, Index j, Wide entry) {
        if (trans == 'N') {
            y[i] = y[i] + times(entry, x[j]);
        } else {
            y[j] = y[j] + times(trans == 'C' ? conjugate(entry) : entry, x[i]);
        }
    };
    view.matrix->for_each(shape, [&](Index i, Index j, Index position) {
        const Wide entry = data[position];
        if (i != j) {
            add(i, j, entry);
            if (shape.symmetry != Symmetry::None) {
                add(j, i, hermitian ? conjugate(entry) : entry);
            }
        } else if (shape.unit) {
            add(i, i, 1);
        } else {
            add(i, i, hermitian ? std::real(entry) : entry);
        }
    });
    return y;
}

} // namespace

Operator operator*(const Operator& left, const Operator& right)
{
    return {right.cols, [=](const Probe& x) { return left.apply(right.apply(x)); }};
}

Operator operator*(Complex factor, const Operator& map)
{
    return {map.cols, [=](const Probe& x) {
                Probe y = map.apply(x);
                for (Sum& entry : y) {
                    entry = times(factor, entry);
                }
                return y;
            }};
}

Operator operator+(const Operator& left, const Operator& right)
{
    return {left.cols, [=](const Probe& x) {
                Probe y = left.apply(x);
                const Probe other = right.apply(x);
                std::transform(y.begin(), y.end(), other.begin(), y.begin(), std::plus<>());
                return y;
            }};
}

Operator View::op(char trans) const
{
    return {trans == 'N' ? shape.cols : shape.rows, [view = *this, trans](const Probe& x) {
                return view.matrix->precision.dispatch(
                    [&]<typename T>(T) { return multiply<T>(view, trans, x); });
            }};
}

View View::triangle(char uplo, bool unit) const
{
    View part = *this;
    (uplo == 'L' ? part.shape.above : part.shape.below) = 0;
    (uplo == 'L' ? part.shape.cols : part.shape.rows) = std::min(shape.rows, shape.cols);
    part.shape.symmetry = Symmetry::None;
    part.shape.unit = unit;
    return part;
}

View before(const Matrix& matrix)
{
    return {&matrix, false, matrix.shape};
}

View after(const Matrix& matrix)
{
    return {&matrix, true, matrix.shape};
}

Operator diagonal(const Matrix* w, Index count)
{
    return {count, [=](Probe x) {
                for (Index i = 0; i < count; ++i) {
                    x[i] = times(w == nullptr ? 1 : w->after(i).real(), x[i]);
                }
                return x;
            }};
}

Operator interchanges(Index rows, const int* pivots, Index count)
{
    return {rows, [=](Probe x) {
                for (Index i = 0; i < count; ++i) {
                    if (pivots[i] >= 1 && pivots[i] <= rows) {
                        std::swap(x[i], x[pivots[i] - 1]);
                    } else {
                        x[i].value = std::numeric_limits<double>::quiet_NaN();
                    }
                }
                return x;
            }};
}

double distance(const Sum& x, const Sum& y)
{
    const double squares = x.squares + y.squares + std::numeric_limits<double>::min();
    const double result = std::sqrt(std::norm(x.value - y.value) / squares);
    return std::isfinite(result + squares) ? result : std::numeric_limits<double>::infinity();
}

double distance(const Operator& left, const Operator& right, Random& random)
{
    Probe x(left.cols);
    for (Sum& entry : x) {
        // Away from zero, so that no column escapes.
        const double value = random.uniform();
        entry = {value + std::copysign(1.0, value)};
    }
    const Probe y = left.apply(x);
    const Probe z = right.apply(x);
    double worst = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
        worst = std::max(worst, distance(y[i], z.at(i)));
    }
    return worst;
}

} // namespace bench
