// Sums and maxima of the moduli of a matrix's elements.
#include <bit>

#include "kernels/simd/fill.hpp"

#include "kernels/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// As hypot: very large and very small numbers are scaled by a power of two, and infinity beats NaN.
template <class T>
MORSE_INLINE Vec<T> modulus(Pack<T> x)
{
    if constexpr (is_complex<T>) {
        using R = Real<T>;
        constexpr auto limit = static_cast<R>(sizeof(R) == 8 ? 0x1p400 : 0x1p50);
        const Tag<T> d;
        const Vec<T> up = hn::Set(d, limit * limit);
        const Vec<T> down = hn::Set(d, 1 / (limit * limit));
        const Vec<T> one = hn::Set(d, R(1));
        const Vec<T> infinity = hn::Set(d, std::numeric_limits<R>::infinity());

        const Vec<T> re = hn::Abs(x.re);
        const Vec<T> im = hn::Abs(x.im);
        const auto is_large = hn::Gt(hn::Max(re, im), hn::Set(d, limit));
        const auto is_small = hn::Lt(hn::Max(re, im), hn::Set(d, 1 / limit));
        const Vec<T> scale = hn::IfThenElse(is_large, down, hn::IfThenElse(is_small, up, one));
        const Vec<T> unscale = hn::IfThenElse(is_large, up, hn::IfThenElse(is_small, down, one));
        const Vec<T> a = hn::Mul(re, scale);
        const Vec<T> b = hn::Mul(im, scale);
        const Vec<T> result = hn::Mul(hn::Sqrt(hn::MulAdd(a, a, hn::Mul(b, b))), unscale);
        return hn::IfThenElse(hn::Or(hn::Eq(re, infinity), hn::Eq(im, infinity)), infinity, result);
    } else {
        return hn::Abs(x.re);
    }
}

/// Numbers without a sign order as their bits do, with NaN above infinity.
template <class T>
using Bits = hwy::MakeSigned<Real<T>>;

template <class T>
Real<T> largest(const Band<const T>& A)
{
    const hn::RebindToSigned<Tag<T>> bits;
    auto most = hn::Zero(bits);
    for (Index j = 0; j < A.matrix.cols; ++j) {
        const Vector<const T> a = stored_column(A, j);
        walk_aligned(a.data, a.size, [&](Index i, const auto& which) HWY_ATTR {
            most = hn::Max(most, hn::BitCast(bits, modulus(load(a.data + i, which))));
        });
    }
    return std::bit_cast<Real<T>>(hn::GetLane(hn::MaxOfLanes(bits, most)));
}

template <class R, class Lanes>
MORSE_INLINE void add_to(R* sums, Pack<R> x, const Lanes& which)
{
    store(add(load(sums, which), x), sums, which);
}

/// The sum of column j. With `ToRows`, each element is also added to the sum of its row.
template <bool ToRows, class T>
MORSE_INLINE Real<T> column_sum(const Band<const T>& A, Index j, [[maybe_unused]] Real<T>* row_sums)
{
    using R = Real<T>;
    const Vector<const T> a = stored_column(A, j);
    const Index first = first_row(A, j);
    Pack<R> sum = zero<R>();
    walk<T>(0, a.size, [&]<class Lanes>(Index i, const Lanes& which) HWY_ATTR {
        const Pack<R> x{modulus(load(a.data + i, which))};
        sum = add(sum, x);
        if constexpr (ToRows && std::is_same_v<Lanes, Whole>) {
            add_to(row_sums + first + i, x, which);
        } else if constexpr (ToRows) {
            add_to(row_sums + first + i, x, Part<R>(a.size - i));
        }
    });
    return sum_of_lanes(sum);
}

template <class T>
Real<T> largest_column_sum(const Band<const T>& A)
{
    Bits<T> most = 0;
    for (Index j = 0; j < A.matrix.cols; ++j) {
        most = std::max(most, std::bit_cast<Bits<T>>(column_sum<false>(A, j, nullptr)));
    }
    return std::bit_cast<Real<T>>(most);
}

template <bool Mirrored, class T>
void add_to_rows(const Band<const T>& band, Real<T>* sums)
{
    const Band<const T> A = band;
    for (Index j = 0; j < A.matrix.cols; ++j) {
        const Real<T> sum = column_sum<true>(A, j, sums);
        if (Mirrored) {
            sums[j] += sum;
        }
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(NormKernels<T>& kernels)
{
    kernels = {largest<T>, largest_column_sum<T>, add_to_rows<false, T>, add_to_rows<true, T>};
}

template void fill(NormKernels<float>&);
template void fill(NormKernels<double>&);
template void fill(NormKernels<ComplexFloat>&);
template void fill(NormKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
