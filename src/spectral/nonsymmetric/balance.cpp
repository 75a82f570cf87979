#include "spectral/nonsymmetric/balance.hpp"

#include <utility>

#include "blas/level1.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

/// Whether the only element of `x` in `active` that may not be zero is number k.
template <class T>
bool is_isolated(const Vector<T>& x, Span active, Index k)
{
    // A band matrix shows it here, and would otherwise be searched from its edge.
    if ((k > active.first && x[k - 1] != T(0)) || (k + 1 < active.end && x[k + 1] != T(0))) {
        return false;
    }
    for (Index i = active.first; i < active.end; ++i) {
        if (i != k && x[i] != T(0)) {
            return false;
        }
    }
    return true;
}

template <class T>
void exchange(const Matrix<T>& A, Span active, Index from, Index to, Real<T>* record)
{
    record[to] = static_cast<Real<T>>(from + 1);
    if (from != to) {
        blas::swap(A.col(from).segment(0, active.end), A.col(to).segment(0, active.end));
        const Matrix<T> right = A.col_range(active.first, A.cols - active.first);
        blas::swap(right.row(from), right.row(to));
    }
}

/// Isolated rows go to the end, and then isolated columns to the start.
template <class T>
Span permute(const Matrix<T>& A, Real<T>* record)
{
    Span active{0, A.cols};
    for (Index k = active.end - 1; k >= 0 && active.size() > 1; --k) {
        if (is_isolated(A.row(k), active, k)) {
            exchange(A, active, k, active.end - 1, record);
            k = --active.end;
        }
    }
    for (Index k = 0; k < active.end && active.size() > 1; ++k) {
        if (is_isolated(A.col(k), active, k)) {
            exchange(A, active, k, active.first, record);
            k = active.first++;
        }
    }
    return active;
}

template <class T>
constexpr auto largest_moderate = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p50 : 0x1p450);

/// A few moderate elements are summed before a kernel would have started.
template <class T>
MORSE_INLINE Real<T> length_of(const Vector<T>& x, bool is_moderate)
{
    if (is_moderate && x.size <= 24) {
        Real<T> squares = 0;
        for (Index i = 0; i < x.size; ++i) {
            squares += std::real(x[i] * conjugate(x[i]));
        }
        if (squares > 1 / (largest_moderate<T> * largest_moderate<T>)) {
            return std::sqrt(squares);
        }
    }
    return blas::nrm2<T>(x);
}

/// The power of two that brings a column's length nearest to its row's, without leaving the range.
/// It is 1 if that would gain little.
template <class T>
Real<T> factor_for(const Vector<T>& column, const Vector<T>& row, Span active, bool is_moderate)
{
    using R = Real<T>;
    constexpr R small = 2 * std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
    R c = length_of(column.segment(active.first, active.size()), is_moderate);
    R r = length_of(row.segment(0, active.size()), is_moderate);
    if (c == 0 || r == 0 || (c >= r / 2 && c / 2 < r)) {
        return 1;
    }
    const R before = c + r;
    R column_top = std::abs(column[blas::iamax<T>(column)]);
    R row_top = std::abs(row[blas::iamax<T>(row)]);
    R factor = 1;
    const auto apply = [&](R step) {
        factor *= step;
        c *= step;
        column_top *= step;
        r /= step;
        row_top /= step;
    };
    while (c < r / 2 && std::max({factor, c, column_top}) < 1 / small && std::min(r / 2, row_top) > small) {
        apply(2);
    }
    while (c / 2 >= r && std::max(r, row_top) < 1 / small && std::min({factor, c / 2, column_top}) > small) {
        apply(0.5);
    }
    return c + r < R(0.95) * before ? factor : 1;
}

template <class T>
void scale(const Matrix<T>& A, Span active, Real<T> norm, Real<T>* factors)
{
    using R = Real<T>;
    constexpr R small = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
    // It ends once each row has been seen since the last change.
    for (Index k = active.first, unchanged = 0; unchanged < active.size(); ++unchanged) {
        const Vector<T> column = A.col(k).segment(0, active.end);
        const Vector<T> row = A.row(k).segment(active.first, A.cols - active.first);
        const R factor = factor_for(column, row, active, norm < largest_moderate<T>);
        const bool leaves_range = factor < 1 ? factors[k] < 1 && factor * factors[k] <= small
                                             : factors[k] > 1 && factors[k] >= 1 / small / factor;
        if (factor != 1 && !leaves_range) {
            factors[k] *= factor;
            const T diagonal = std::exchange(A(k, k), T(0));
            blas::scal(T(1 / factor), row);
            blas::scal(T(factor), column);
            A(k, k) = diagonal;
            unchanged = -1;
        }
        k = k + 1 < active.end ? k + 1 : active.first;
    }
}

} // namespace

template <class T>
Span balance(const Matrix<T>& A, bool permutes, Real<T> norm, Real<T>* record)
{
    const Span active = permutes ? permute(A, record) : Span{0, A.cols};
    std::fill_n(record + active.first, active.size(), 1);
    if (norm > 0 && active.size() > 1) {
        scale(A, active, norm, record);
    }
    return active;
}

MORSE_FOR_ALL_SCALARS(balance);

} // namespace morse::spectral::nonsymmetric
