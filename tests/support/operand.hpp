// A matrix or vector as the library receives it: against a guard page, with poison in every gap.
#pragma once

#include <cstdint>

#include "support/dense.hpp"
#include "support/pages.hpp"

namespace morse::test {

enum class Format : unsigned char { Full, Banded, Packed, Vector };

/// How much of the main diagonal belongs to the operand.
enum class Diagonal : unsigned char { Whole, RealPart, None };

/// What a routine's arguments say about an operand.
struct Storage {
    Format format = Format::Full;
    Diagonal diagonal = Diagonal::Whole;
    int increment = 1; ///< Of a vector.
};

inline Storage strided(int increment)
{
    return {Format::Vector, Diagonal::Whole, increment};
}

/// Where an operand lies. No result may depend on it, but for `row_major`.
struct Placement {
    bool row_major = false;
    int padding = 0;        ///< Added to the least leading dimension.
    bool at_end = true;     ///< Against the guard page after it, or else the one before it.
    int gap = 0;            ///< Real numbers between it and that page.
    bool far_apart = false; ///< The leading dimension is so large that offsets pass 2^31.
};

enum class Role : unsigned char {
    Unread, ///< Any access faults.
    Input,  ///< A write faults.
    Update,
    Output, ///< Starts as poison.
};

/// The poison is a signalling NaN: it spreads to any result, raises a flag, and does not survive arithmetic.
class Operand {
public:
    Operand(Precision precision, const Dense& values, Role role, Storage storage = {},
            Placement placement = {});

    void* data() const { return data_; }
    /// The leading dimension, or a vector's increment.
    int stride() const { return stride_; }
    Dense values() const;
    /// Whether every byte around and between the elements still holds its poison.
    bool gaps_are_intact() const;

private:
    struct Line {
        int first;
        int end;
        std::int64_t origin; ///< The offset that element 0 of this line has, or would have.
    };

    int line_count() const { return placement_.row_major ? rows_ : columns_; }
    int choose_stride() const;
    Line line(int j) const;
    template <class Visit>
    void for_each(const Visit& visit) const;
    std::size_t extent() const;

    Precision precision_;
    Storage storage_;
    Placement placement_;
    int rows_;
    int columns_;
    Band band_;
    int stride_;
    std::size_t extent_;
    GuardedPages pages_;
    std::byte* data_;
};

/// Pivot indices that end at a guard page.
class Pivots {
public:
    explicit Pivots(int count);
    int* data() const { return values_.data(); }
    int size() const { return static_cast<int>(values_.size()); }
    int& operator[](int i) const { return values_[static_cast<std::size_t>(i)]; }
    void make_read_only() const { pages_.allow(Access::Read); }

    /// Whether each is a possible choice of partial pivoting among so many rows.
    bool are_in_range(int rows) const;

private:
    GuardedPages pages_;
    std::span<int> values_;
};

} // namespace morse::test
