// The leaf of the QR factorization.
#pragma once

#include "kernels/table.hpp"

namespace morse::kernels {

inline constexpr Index widest_qr_leaf = 64;

/// Sums of products of numbers between this and its reciprocal stay far from both ends of the range.
template <class T>
inline constexpr auto moderate = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p40 : 0x1p400);

/// A reflection whose vector is `scale` times what lies below the diagonal.
template <class T>
struct Reflection {
    T tau;
    T beta;
    T scale;
};

/// As larfg, for a column of moderate length, given the sum of the squares below alpha.
/// It works in double precision, since the errors of these numbers repeat in every element.
template <class T>
MORSE_INLINE Reflection<T> reflection_for(T alpha, double squares)
{
    const double re = std::real(alpha);
    const double im = std::imag(alpha);
    if constexpr (is_complex<T>) {
        const double beta = -std::copysign(std::sqrt(re * re + im * im + squares), re);
        const double gap = re - beta;
        const double norm = gap * gap + im * im;
        return {T(ComplexDouble(-gap / beta, -im / beta)), T(static_cast<Real<T>>(beta)),
                T(ComplexDouble(gap / norm, -im / norm))};
    } else {
        const double beta = -std::copysign(std::sqrt(re * re + squares), re);
        const double gap = re - beta;
        return {static_cast<T>(-gap / beta), static_cast<T>(beta), static_cast<T>(1 / gap)};
    }
}

template <class T>
struct QrLeaf {
    /// Row-major, with at most widest_qr_leaf columns. Zeros fill each row to a multiple of `row_unit`.
    Matrix<T> A;
    T* tau;
    /// Makes the reflections whose squares would leave the range, as larfg does.
    T (*careful_reflection)(T& alpha, const Vector<T>& x);
    /// If not null, gets the column-major triangular factor, of order at most `panel_width`. It starts as
    /// zeros, with columns filled as A's rows are.
    T* factor = nullptr;
    Index factor_stride = 0;
};

template <class T>
struct QrKernels {
    Index row_unit;
    Index panel_width; ///< A multiple of row_unit.
    void (*factor)(const QrLeaf<T>& leaf);
};

template <class T>
const QrKernels<T>& qr()
{
    return *table<T>().qr;
}

} // namespace morse::kernels
