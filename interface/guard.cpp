#include "interface/guard.hpp"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace morse::interface {
namespace {

/// Integers that are ordered as magnitudes are, with NaN above Inf. Comparing them raises no flag.
template <class R>
auto magnitude_bits(R x)
{
    return std::bit_cast<std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>>(x) << 1U;
}

/// Where the stretch of whole cache lines from `first` ends, or `first` if any of it is not finite or is
/// within a factor of two of overflow. Adding two to such an exponent carries into the sign.
template <class R>
Index end_of_moderate(const R* x, Index first, Index end)
{
    using Bits = decltype(magnitude_bits(R{}));
    using Lanes [[gnu::vector_size(16)]] = Bits;
    constexpr Index lanes = sizeof(Lanes) / sizeof(R);
    constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<R>::infinity());
    constexpr auto two = std::bit_cast<Bits>(2 * std::numeric_limits<R>::min());
    const auto carry_at = [x](Index i) {
        Lanes bits;
        std::memcpy(&bits, x + i, sizeof bits);
        return (bits & exponent) + two;
    };
    Lanes carries = {};
    Index i = first;
    for (; i + 4 * lanes <= end; i += 4 * lanes) {
        carries |= carry_at(i) | carry_at(i + lanes) | carry_at(i + 2 * lanes) | carry_at(i + 3 * lanes);
    }
    Bits any = 0;
    for (Index lane = 0; lane < lanes; ++lane) {
        any |= carries[lane];
    }
    return std::countl_zero(any) > 0 ? i : first;
}

/// Raises `largest` to the bits of any element that is not finite, or nearly not.
template <class R, class Bits>
Bits worst_bits(const R* x, Index first, Index end, Bits largest)
{
    for (Index i = end - first < 8 ? first : end_of_moderate(x, first, end); i < end; ++i) {
        largest = std::max(largest, magnitude_bits(x[i]));
    }
    return largest;
}

/// The reference takes such a complex number for infinite.
template <class R>
bool has_overflowing_modulus(const R* x, Index first, Index end, Index real_element)
{
    for (Index i = first; i < end; ++i) {
        if (i != real_element && std::isinf(std::hypot(x[2 * i], x[2 * i + 1]))) {
            return true;
        }
    }
    return false;
}

} // namespace

Guard::~Guard()
{
    std::for_each_n(stand_ins_, stand_in_count_, std::free);
}

Guard::Shape Guard::half(const char* uplo, Index n, Index width, Index stride, Symmetry symmetry)
{
    const Index order = uplo_flag(uplo).legal ? n : 0;
    return {.rows = order,
            .cols = order,
            .below = is(uplo, 'U') ? 0 : width,
            .above = is(uplo, 'U') ? width : 0,
            .stride = stride,
            .has_real_diagonal = symmetry == Symmetry::Hermitian};
}

template <class R>
bool Guard::is_finite(const R* a, Index parts, const Shape& shape)
{
    auto largest = magnitude_bits(R{0});
    const auto infinity = magnitude_bits(std::numeric_limits<R>::infinity());
    Index packed_start = 0;
    for (Index j = 0; j < shape.cols && shape.rows > 0; ++j) {
        const Index first = std::max<Index>(j - shape.above, 0);
        const Index end = std::min(j + shape.below + 1, shape.rows);
        const R* column =
            a + parts * (shape.is_packed ? packed_start - first : shape.origin + j * shape.stride);
        packed_start += end - first;
        if (parts == 2 && shape.has_real_diagonal) {
            largest = worst_bits(column, 2 * first, 2 * j + 1, largest);
            largest = worst_bits(column, 2 * j + 2, 2 * end, largest);
        } else {
            largest = worst_bits(column, parts * first, parts * end, largest);
        }
        if (parts == 2 && largest > magnitude_bits(std::numeric_limits<R>::max() / 2) && largest < infinity &&
            has_overflowing_modulus(column, first, end, shape.has_real_diagonal ? j : -1)) {
            largest = infinity;
        }
    }
    is_spoilt_ = is_spoilt_ || largest >= infinity;
    return largest < infinity;
}

template bool Guard::is_finite(const float*, Index, const Shape&);
template bool Guard::is_finite(const double*, Index, const Shape&);

// Not scratch memory, which would stay taken if the host's xerbla_ jumped out of the reference.
void* Guard::zeros(Index count, std::size_t size)
{
    void* memory = std::calloc(static_cast<std::size_t>(count), size);
    is_refused_ = is_refused_ || memory == nullptr;
    stand_ins_[stand_in_count_++] = memory;
    return memory;
}

} // namespace morse::interface
