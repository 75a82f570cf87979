// The order in which threads can take the rows of a triangular solve or an incomplete factorization.
#pragma once

#include <vector>

#include "sparse/pieces.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

/// A level's rows are not coupled to each other. Numbering the rows by level moves no entry across the
/// diagonal, so it changes neither the factors nor a solve. With too little to share, there is no
/// renumbering, and all rows are one thread's.
class Levels {
public:
    Levels() = default;
    explicit Levels(const Pattern& A);

    const Permutation& renumbering() const { return renumbering_; }

    /// Calls body(rows) on runs of renumbered rows, after all those that they depend on: lower ones, or
    /// higher ones if `backward`. The body takes its run in the same direction.
    template <class Body>
    void run(bool backward, const Body& body) const
    {
        run(
            backward, [](const void* context, Span rows) { (*static_cast<const Body*>(context))(rows); },
            &body);
    }

private:
    void run(bool backward, void (*body)(const void*, Span), const void* context) const;

    Index rows_ = 0;
    Index entries_ = 0;
    Permutation renumbering_;
    std::vector<Index> starts_;
};

} // namespace morse::sparse
