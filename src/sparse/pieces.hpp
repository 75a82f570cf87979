// Parallel loops for set-up code, whose bodies may run out of memory.
#pragma once

#include "runtime/threads.hpp"

namespace morse::sparse {

namespace detail {
void for_pieces(Index pieces, double nanoseconds, void (*body)(const void*, Index), const void* context);
}

/// Calls body(piece) for each piece of a job that takes one core this long. Passes std::bad_alloc on.
template <class Body>
void for_pieces(Index pieces, double nanoseconds, const Body& body)
{
    detail::for_pieces(
        pieces, nanoseconds, [](const void* context, Index i) { (*static_cast<const Body*>(context))(i); },
        &body);
}

/// Indices [first, end).
struct Span {
    Index first;
    Index end;

    bool holds(Index i) const
    {
        return static_cast<std::size_t>(i - first) < static_cast<std::size_t>(end - first);
    }
};

/// [0, size) cut at multiples of 16: a block for each thread, if there is that much work. Unlike the threads
/// that a call gets, the cut does not vary from run to run.
class Blocks {
public:
    Blocks() = default;
    Blocks(Index size, Index entries);

    Index count() const { return count_; }
    void halve() { count_ = (count_ + 1) / 2; }
    Span operator[](Index block) const
    {
        const runtime::Range range = runtime::share(size_, 16, count_, block);
        return {range.first, range.first + range.count};
    }

    /// Calls body(block, its span), where a block's body takes this long for each entry.
    template <class Body>
    void each(double nanoseconds, const Body& body) const
    {
        for_pieces(count_, nanoseconds * static_cast<double>(entries_),
                   [&](Index block) { body(block, (*this)[block]); });
    }

private:
    Index size_ = 0;
    Index entries_ = 0;
    Index count_ = 1;
};

/// Calls body(i) for each i below `size`. Together they work on this many entries.
template <class Body>
void for_rows(Index size, Index entries, const Body& body)
{
    Blocks(size, entries).each(1, [&](Index /*block*/, Span span) {
        for (Index i = span.first; i < span.end; ++i) {
            body(i);
        }
    });
}

} // namespace morse::sparse
