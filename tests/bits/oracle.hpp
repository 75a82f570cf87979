// Matrices of bits for tests, and their operations by the definitions.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "support/pages.hpp"
#include "support/random.hpp"

namespace morse::test {

/// It ends at a page that faults. Its stride is random, and so are the bits between its rows.
class Bits {
public:
    /// About one element in 2^sparseness is set.
    Bits(Random& random, std::int64_t m, std::int64_t n, int sparseness = 1);
    /// With the same stride and gaps.
    Bits(const Bits& other);
    Bits(Bits&&) = default;
    Bits& operator=(const Bits&) = delete;

    bool operator()(std::int64_t i, std::int64_t j) const
    {
        return (data[i * ld + j / 64] >> j % 64 & 1) != 0;
    }
    void set(std::int64_t i, std::int64_t j, bool value) const;
    /// For an output, which is written through `data`.
    Bits copy() const { return *this; }
    void protect() const { pages_->allow(Access::Read); }
    /// Empty if all words are equal, those in the gaps too.
    std::string difference_from(const Bits& other) const;

    std::int64_t rows;
    std::int64_t cols;
    std::int64_t ld;
    std::uint64_t* data = nullptr;

private:
    std::span<std::uint64_t> allocate();

    std::unique_ptr<GuardedPages> pages_;
};

/// The upper triangle.
Bits upper(const Bits& A);

// These return C with new elements.

Bits product(bool is_gf2, const Bits& A, const Bits& B, Bits C);
/// `logic` is one of "&|^", or 'a' for A, or '0'.
Bits combination(char logic, const Bits& A, const Bits& B, Bits C);
Bits transposed(const Bits& A, Bits C);
/// By a search from each vertex.
Bits closure(const Bits& A, Bits C);

std::int64_t first_on_diagonal(const Bits& A);

} // namespace morse::test
