// A seeded generator that gives the same numbers on every platform.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace morse::test {

/// SplitMix64.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits()
    {
        state_ += 0x9e3779b97f4a7c15U;
        std::uint64_t z = state_;
        z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
        z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
        return z ^ (z >> 31U);
    }

    /// From `least` to `most`, both included.
    int between(int least, int most)
    {
        const int count = most - least + 1;
        return least + static_cast<int>(((bits() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U);
    }

    bool one_in(int count) { return between(1, count) == 1; }

    /// In [-1, 1), with at most `digits` binary digits.
    double fraction(unsigned digits)
    {
        const auto numerator = static_cast<std::int64_t>(bits() >> (64U - digits));
        return static_cast<double>(numerator) / static_cast<double>(std::uint64_t{1} << (digits - 1U)) - 1;
    }

    template <class T>
    T among(std::initializer_list<T> choices)
    {
        return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
    }

private:
    std::uint64_t state_;
};

} // namespace morse::test
