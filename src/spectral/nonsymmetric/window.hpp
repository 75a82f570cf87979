// An aligned copy of a small matrix: the whole of a small problem, or a deflation window of a large one.
#pragma once

#include "kernels/nonsymmetric.hpp"

namespace morse::spectral::nonsymmetric {

using kernels::Span;

/// H, and above it in the same columns the product V of its transformations, so that one loop multiplies
/// both.
template <class T>
class Window {
public:
    static Index size_for(Index order, bool has_vectors);

    /// H starts as zero, and V as the identity. Without vectors there is no V, and only the diagonal blocks
    /// of the Schur form are found. They have the same bits either way.
    Window(Index order, bool has_vectors, T* memory);

    /// Reduces these columns to Hessenberg form, and leaves the reflections as gehrd does. H is a copy of
    /// `source`. `tau` is null, or starts as zero.
    void reduce(Span columns, const Matrix<T>& source, T* tau) const;

    /// The QR iteration, with one double shift at a time. Returns how many leading rows did not converge.
    Index iterate() const;

    /// Given the Schur form, and the element `spike` that ties the window to the rows before it, moves to the
    /// end the eigenvalues that are not tied. Returns how many others there are.
    Index deflate(T spike) const;

    /// Makes those others Hessenberg again, and returns the element that ties them now.
    T restore(T spike, Index tied) const;

    /// Moves V to the start of the memory, without gaps. That is the end of the window.
    Matrix<T> pack_vectors() const;

    Matrix<T> H;
    Matrix<T> V;

private:
    void sweep(Span block, Index stalls, Index top) const;
    Index retired_row(Index column) const { return top_ - (H.cols - column); }

    const kernels::NonsymmetricKernels<T>& kernels_;
    Index top_; ///< V's first row, as a row of H.
    T* work_;
};

} // namespace morse::spectral::nonsymmetric
