// The blocks of order 1 and 2 on the diagonal of a Schur form: their standard form, and their exchange.
#pragma once

#include <optional>
#include <utility>

#include "kernels/nonsymmetric.hpp"

namespace morse::spectral::nonsymmetric {

using kernels::Shifts;
using kernels::Span;

template <class T>
inline constexpr Real<T> ulp = std::numeric_limits<Real<T>>::epsilon();

/// Below this, an element of a matrix of order n counts as zero.
template <class T>
Real<T> negligible_size(Index n)
{
    return std::numeric_limits<Real<T>>::min() / ulp<T> * static_cast<Real<T>>(n);
}

/// The order of the block of a Schur form that ends before row `end`.
template <class T>
Index order_before(const Matrix<T>& S, Index end)
{
    return !is_complex<std::remove_const_t<T>> && end >= 2 && S(end - 1, end - 2) != T(0) ? 2 : 1;
}

template <class T>
Shifts<T> block_at(const Matrix<T>& S, Index k)
{
    return {S(k, k), S(k, k + 1), S(k + 1, k), S(k + 1, k + 1)};
}

/// The imaginary part of the eigenvalues of a real block in standard form.
template <class T>
Real<std::remove_const_t<T>> imaginary_part(const Matrix<T>& S, Index k)
{
    return std::sqrt(abs1(S(k, k + 1))) * std::sqrt(abs1(S(k + 1, k)));
}

/// The unitary matrix [c, -conj(s); s, conj(c)] in two planes.
template <class T>
struct Rotation {
    Index i, j;
    T c, s;

    /// The one whose first column is a multiple of (x, y).
    static Rotation along(Index i, Index j, T x, T y)
    {
        if (y == T(0)) {
            return {i, j, T(1), T(0)};
        }
        const Real<T> size = std::max(abs1(x), abs1(y));
        x /= size;
        y /= size;
        const Real<T> length = std::sqrt(std::real(x * conjugate(x)) + std::real(y * conjugate(y)));
        return {i, j, x / length, y / length};
    }

    void apply_adjoint(const Matrix<T>& A, Span columns) const
    {
        for (Index k = columns.first; k < columns.end; ++k) {
            const T x = A(i, k);
            const T y = A(j, k);
            A(i, k) = conjugate(c) * x + conjugate(s) * y;
            A(j, k) = c * y - s * x;
        }
    }

    /// A = G^H A G, for a column-major A whose rows may be negative.
    [[gnu::noinline]] void transform(const Matrix<T>& A, Span rows, Span columns) const
    {
        apply_adjoint(A, columns);
        const Rotation G = *this;
        T* __restrict const first = &A(0, i);
        T* __restrict const second = &A(0, j);
        for (Index k = rows.first; k < rows.end; ++k) {
            const T x = first[k];
            const T y = second[k];
            first[k] = x * G.c + y * G.s;
            second[k] = y * conjugate(G.c) - x * conjugate(G.s);
        }
    }
};

/// A block's eigenvalues are a + move and d - move. The first has the eigenvector (gap, c).
template <class T>
struct Split {
    T gap;
    T move;
};

/// Nothing, if the block is real and its eigenvalues are not real and distinct.
template <class T>
std::optional<Split<T>> split(const Shifts<T>& block)
{
    using R = Real<T>;
    const auto [a, b, c, d] = block;
    if (b == T(0) || c == T(0)) {
        return Split<T>{a - d, T(0)};
    }
    const T half = (a - d) * R(0.5);
    const T larger = abs1(b) > abs1(c) ? b : c;
    const T smaller = abs1(b) > abs1(c) ? c : b;
    const R size = std::max(abs1(half), abs1(larger));
    // Every sweep waits for this, so moderate numbers are spared the scaling.
    constexpr auto limit = static_cast<R>(sizeof(R) == 4 ? 0x1p50 : 0x1p450);
    const bool is_moderate = size < limit && abs1(smaller) > 1 / limit;
    const T discriminant = is_moderate ? half * half + b * c : half / size * half + larger / size * smaller;
    if (!is_complex<T> && !(std::real(discriminant) > 0)) {
        return std::nullopt;
    }
    const T root = is_moderate ? std::sqrt(discriminant) : std::sqrt(size) * std::sqrt(discriminant);
    const T gap = abs1(half + root) >= abs1(half - root) ? half + root : half - root;
    return Split<T>{gap, is_moderate ? b * c / gap : divide(larger, gap) * smaller};
}

/// Makes the block at k triangular, or else gives it equal diagonal elements and a negative product of the
/// others. Rows from `top` on, and columns before `end`, take part.
template <class T>
void standardize(const Matrix<T>& S, Index k, Index top, Index end)
{
    Shifts<T> block = block_at(S, k);
    std::optional<Split<T>> parts = split(block);
    if constexpr (!is_complex<T>) {
        if (!parts && block.a != block.d) {
            // The angle is half that of this vector.
            const T sum = block.b + block.c;
            const auto twice =
                Rotation<T>::along(k, k + 1, std::abs(sum), sum < 0 ? block.a - block.d : block.d - block.a);
            const T cosine = std::sqrt((1 + twice.c) / 2);
            Rotation<T>{k, k + 1, cosine, twice.s / (2 * cosine)}.transform(S, {top, k + 2}, {k, end});
            S(k, k) = S(k + 1, k + 1) = block.a / 2 + block.d / 2;
            block = block_at(S, k);
            parts = split(block);
        }
    }
    if (parts && block.c != T(0)) {
        Rotation<T>::along(k, k + 1, parts->gap, block.c).transform(S, {top, k + 2}, {k, end});
        S(k, k) = block.a + parts->move;
        S(k + 1, k) = 0;
        S(k + 1, k + 1) = block.d - parts->move;
    }
}

/// Solves A X - X B = C for the real matrix D = [A C; 0 B] of order 3 or 4, whose largest element is about 1.
/// Returns false if A and B have nearly the same eigenvalue.
template <class R>
bool solve_sylvester(const Matrix<R>& D, Index upper, const Matrix<R>& X)
{
    const Index count = X.rows * X.cols;
    R system[4][5] = {};
    for (Index j = 0; j < X.cols; ++j) {
        for (Index i = 0; i < upper; ++i) {
            R* const equation = system[i + j * upper];
            for (Index k = 0; k < upper; ++k) {
                equation[k + j * upper] = D(i, k);
            }
            for (Index k = 0; k < X.cols; ++k) {
                equation[i + k * upper] -= D(upper + k, upper + j);
            }
            equation[4] = D(i, upper + j);
        }
    }
    // Partial pivoting is enough, since the exchange is checked.
    for (Index k = 0; k < count; ++k) {
        for (Index i = k + 1; i < count; ++i) {
            if (std::abs(system[i][k]) > std::abs(system[k][k])) {
                std::swap(system[i], system[k]);
            }
        }
        if (!(std::abs(system[k][k]) > ulp<R>)) {
            return false;
        }
        for (Index i = k + 1; i < count; ++i) {
            const R multiplier = system[i][k] / system[k][k];
            for (Index j = 0; j < 5; ++j) {
                system[i][j] -= multiplier * system[k][j];
            }
        }
    }
    R x[4];
    for (Index k = count - 1; k >= 0; --k) {
        x[k] = system[k][4];
        for (Index j = k + 1; j < count; ++j) {
            x[k] -= system[k][j] * x[j];
        }
        x[k] /= system[k][k];
        X(k % upper, k / upper) = x[k];
    }
    return true;
}

/// The rotations that exchange the real blocks of D, from the QR factorization of [-X; I], which spans the
/// lower block's invariant subspace. Returns how many there are, or 0 if they would not be accurate.
template <class R>
Index exchanging_rotations(const Matrix<R>& D, Index upper, Rotation<R> (&rotations)[4])
{
    const Index order = D.rows;
    const Index lower = order - upper;
    R elements[8] = {};
    const Matrix<R> basis = column_major(elements, order, lower, 4);
    if (!solve_sylvester(D, upper, basis.row_range(0, upper))) {
        return 0;
    }
    for (Index j = 0; j < lower; ++j) {
        basis(upper + j, j) = -1;
    }
    Index count = 0;
    for (Index j = 0; j < lower; ++j) {
        for (Index i = upper + j; i > j; --i) {
            const auto G = Rotation<R>::along(i - 1, i, basis(i - 1, j), basis(i, j));
            G.apply_adjoint(basis, {j, lower});
            G.transform(D, {0, order}, {0, order});
            rotations[count++] = G;
        }
    }
    for (Index j = 0; j < lower; ++j) {
        for (Index i = lower; i < order; ++i) {
            count = std::abs(D(i, j)) <= 10 * ulp<R> ? count : 0;
        }
    }
    return count;
}

/// Exchanges the blocks of these orders that start at k, and does not restore their standard form.
/// Returns false, and does nothing, if that cannot be done accurately. Rows from `top` on take part.
template <class T>
bool exchange(const Matrix<T>& S, Index k, Index upper, Index lower, Index top)
{
    const Index order = upper + lower;
    const Matrix<T> blocks = S.block(k, k, order, order);
    if (order == 2) {
        const auto [a, b, c, d] = block_at(S, k);
        Rotation<T>::along(k, k + 1, b, d - a).transform(S, {top, k + 2}, {k, S.cols});
        blocks(0, 0) = d;
        blocks(1, 1) = a;
    } else if constexpr (!is_complex<T>) {
        T size = negligible_size<T>(1);
        for (Index e = 0; e < order * order; ++e) {
            size = std::max(size, std::abs(blocks(e % order, e / order)));
        }
        T elements[16];
        for (Index e = 0; e < order * order; ++e) {
            elements[e] = blocks(e % order, e / order) * (1 / size);
        }
        Rotation<T> rotations[4];
        const Index count =
            exchanging_rotations(column_major(elements, order, order, order), upper, rotations);
        if (count == 0) {
            return false;
        }
        for (Index r = 0; r < count; ++r) {
            rotations[r].transform(S.block(k, k, order, order), {top - k, order}, {0, S.cols - k});
        }
    }
    for (Index j = 0; j < lower; ++j) {
        std::fill_n(&blocks(lower, j), upper, T(0));
    }
    return true;
}

} // namespace morse::spectral::nonsymmetric
