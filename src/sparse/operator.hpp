// What the solvers ask of a matrix and of a preconditioner. Outputs never overlap inputs.
#pragma once

#include <vector>

#include "sparse/csr.hpp"

namespace morse::sparse {

/// The solvers take a product in runs of rows, and use each run while it is in the cache.
inline constexpr Index row_run = 256;

/// A stored square matrix.
template <class T>
class Operator {
public:
    virtual ~Operator() = default;

    /// Rows [first, first + count) of A x go to y[0, count), on the calling thread. Many may call at once.
    /// `first` is a multiple of row_run, and so is `count` unless the rows are the last.
    virtual void multiply_rows(Index first, Index count, const T* x, T* y) const noexcept = 0;
};

/// One step of a preconditioner, as a GPU can take it. Vector 0 is the input and 1 the output; others are
/// working space. A triangle stores its diagonal.
template <class T>
struct Stage {
    enum Kind : unsigned char { Multiply, Add, Subtract, SolveLower, SolveUpper };
    Kind kind; ///< to = M from, to += M from, to -= M from, or to = M^-1 from.
    int matrix;
    int from;
    int to; ///< Never `from`.
};

template <class T>
struct Recipe {
    std::vector<Csr<T>> matrices;
    std::vector<Stage<T>> stages;
};

/// A fixed linear approximation M to the inverse. It finds its own threads, and one call runs at a time.
template <class T>
class Preconditioner {
public:
    virtual ~Preconditioner() = default;

    /// z = M r.
    virtual void apply(const T* r, T* z) = 0;
    /// z = M^H r.
    virtual void apply_adjoint(const T* r, T* z) = 0;

    /// M's diagonal if it has nothing else. The solvers then fuse it with their other steps.
    virtual const T* diagonal() const { return nullptr; }
    /// Without stages, a GPU sends its vectors to the host for apply().
    virtual Recipe<T> recipe() const { return {}; }
};

} // namespace morse::sparse
