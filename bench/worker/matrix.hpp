// Operands in any precision and BLAS storage scheme, filled from a seed.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>

namespace bench {

using Index = std::int64_t;
/// Holds a value of any precision.
using Complex = std::complex<double>;

/// One of s, d, c and z.
struct Precision {
    char letter = 'd';

    bool is_complex() const { return letter == 'c' || letter == 'z'; }
    bool is_single() const { return letter == 's' || letter == 'c'; }
    Precision real() const { return {is_single() ? 's' : 'd'}; }
    Index bytes() const { return Index{is_single() ? 4 : 8} * (is_complex() ? 2 : 1); }
    double epsilon() const { return is_single() ? 0x1p-23 : 0x1p-52; }

    /// Calls `action` with a value of the element type.
    template <typename Action>
    decltype(auto) dispatch(Action action) const
    {
        if (is_complex()) {
            return is_single() ? action(std::complex<float>{}) : action(Complex{});
        }
        return is_single() ? action(float{}) : action(double{});
    }

    Complex load(const std::byte* array, Index position) const;
    void store(std::byte* array, Index position, Complex value) const;
};

/// SplitMix64.
class Random {
public:
    explicit Random(std::uint64_t seed) : state(seed) {}

    std::uint64_t next()
    {
        std::uint64_t bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// Uniform between -1 and 1.
    double uniform() { return static_cast<double>(static_cast<Index>(next())) * 0x1p-63; }
    Index below(Index limit) { return static_cast<Index>(next() >> 1) % limit; }

private:
    std::uint64_t state;
};

/// Memory for the operands of one case at a time. Every library sees the same offsets within a page.
class Arena {
public:
    Arena();
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    static Index whole_lines(Index bytes) { return (bytes + 63) / 64 * 64; }
    std::byte* take(Index bytes);
    void reset() { used = 0; }

private:
    Index capacity;
    Index used = 0;
    std::byte* start;
};

enum class Storage : unsigned char { Full, Band, Packed };
enum class Symmetry : unsigned char { None, Symmetric, Hermitian };

/// Which entries of a matrix are stored, and what the others are.
struct Shape {
    Index rows = 0;
    Index cols = 0;
    Index below = rows; ///< Stored diagonals under the main one.
    Index above = cols;
    Storage storage = Storage::Full;
    Symmetry symmetry = Symmetry::None;
    bool unit = false;
};

struct Matrix {
    Precision precision;
    Shape shape;
    bool row_major = false;
    Index ld = 0;     ///< A vector is one row-major column, whose ld is its increment.
    Index origin = 0; ///< Position of the first entry, which a negative increment puts last.
    Index bytes = 0;
    bool written = false;          ///< By the routine.
    std::byte* original = nullptr; ///< The values before the call.
    std::byte* working = nullptr;  ///< What the routine gets: `original`, or copies of it when written.

    std::byte* copy(Index number) const
    {
        return working + (written ? number * Arena::whole_lines(bytes) : 0);
    }

    /// Position that entry 0 of a column (a row if row-major) has, or would have if it were stored.
    Index line_start(Index line) const;
    Index position(Index i, Index j) const { return row_major ? line_start(i) + j : line_start(j) + i; }
    Complex before(Index i, Index j = 0) const { return precision.load(original, position(i, j)); }
    Complex after(Index i, Index j = 0) const { return precision.load(working, position(i, j)); }
    void set(Index i, Index j, Complex value) const { precision.store(original, position(i, j), value); }

    /// Gives every real and imaginary part, padding included, a uniform value between -scale and scale.
    void fill(Random& random, double scale) const;

    /// Calls `visit(i, j, position)` in storage order on `part`, which lies within the stored shape.
    template <typename Visit>
    void for_each(const Shape& part, Visit visit) const
    {
        const Index lines = row_major ? part.rows : part.cols;
        const Index length = row_major ? part.cols : part.rows;
        const Index back = row_major ? part.below : part.above;
        const Index ahead = row_major ? part.above : part.below;
        for (Index line = 0; line < lines; ++line) {
            const Index start = line_start(line);
            const Index end = std::min(length, line + ahead + 1);
            for (Index at = std::max<Index>(0, line - back); at < end; ++at) {
                visit(row_major ? line : at, row_major ? at : line, start + at);
            }
        }
    }
};

} // namespace bench
