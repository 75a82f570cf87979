// Scaling by a power of two, which rounds nothing.
#pragma once

#include <bit>
#include <cstdint>

namespace morse {

/// The factor is kept as its square root, since it may itself be out of range.
class ExactScale {
public:
    ExactScale() = default;

    /// Brings a finite size to below 2^exponent, and unless it is subnormal to at least a quarter of that.
    ExactScale(double size, int exponent)
    {
        const auto above = static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52U) - 1022;
        const int half = size == 0 ? 0 : (exponent - above + 4096) / 2 - 2048;
        root_ = power_of_two(half);
        inverse_root_ = power_of_two(-half);
    }

    double root() const { return root_; }

    template <class R>
    R apply(R x) const
    {
        return static_cast<R>(x * root_ * root_);
    }
    template <class R>
    R undo(R x) const
    {
        return static_cast<R>(x * inverse_root_ * inverse_root_);
    }

private:
    static double power_of_two(int exponent)
    {
        return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
    }

    double root_ = 1;
    double inverse_root_ = 1;
};

} // namespace morse
