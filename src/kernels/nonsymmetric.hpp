// Kernels for the nonsymmetric eigenproblem.
#pragma once

#include "kernels/level2.hpp"
#include "kernels/level3.hpp"

namespace morse::kernels {

/// One pass of the reduction to Hessenberg form: A = P^H A P for some columns, where P = I - tau u u^H, and
/// then z += A v. Every array is aligned, and padded to whole vectors.
template <class T>
struct SimilarityPass {
    Matrix<T> A;   ///< Its rows may be negative.
    Span rows;     ///< Multiples of the vector length, as is `changed`.
    Index changed; ///< u is zero above this row.
    T tau;
    const T* u;
    const T* y; ///< A u.
    const T* v;
    T* z;
};

/// Two shifts of the QR iteration: the eigenvalues of [a b; c d].
template <class T>
struct Shifts {
    T a, b, c, d;

    /// A multiple of the first column of (H - s1) (H - s2), given the top of H's first two columns.
    MORSE_INLINE void first_column(const T* h0, const T* h1, T (&x)[3]) const
    {
        const T from_a = h0[0] - a;
        const T from_d = h0[0] - d;
        const Real<T> scale =
            1 / std::max(abs1(from_d) + abs1(c) + abs1(h0[1]), std::numeric_limits<Real<T>>::min());
        const T below = h0[1] * scale;
        x[0] = from_a * (from_d * scale) - b * (c * scale) + h1[0] * below;
        x[1] = (from_a + (h1[1] - d)) * below;
        x[2] = h1[2] * below;
    }
};

/// I - tau v v^H for v = (1, v1, v2), with (t0, t1, t2) = tau v^H.
template <class T>
struct SmallReflection {
    T v1, v2, t0, t1, t2;
};

inline constexpr Index bulge_spacing = 3;

/// Some steps of a train of bulges on its way down an unreduced Hessenberg block.
/// The step at position p reflects rows and columns p to p + 2.
template <class T>
struct Wave {
    Span block;
    Index position; ///< Of the first step of the leading bulge.
    Index bulges;
    Index steps;
    const Shifts<T>* shifts;
    SmallReflection<T>* reflections; ///< One for each step, `stride` apart from bulge to bulge.
    Index stride;

    Index start(Index bulge) const { return position - bulge_spacing * bulge; }
    Span path(Index bulge) const
    {
        return Span{start(bulge), start(bulge) + steps}.within({block.first, block.end - 1});
    }
    SmallReflection<T>* reflection(Index bulge, Index p) const
    {
        return reflections + bulge * stride + (p - start(bulge));
    }
    /// The rows and columns that are reflected.
    Span reach() const { return Span{start(bulges - 1), position + steps + 2}.within(block); }
    Wave part(Span some_bulges, Span some_steps) const
    {
        return {block,
                start(some_bulges.first) + some_steps.first,
                some_bulges.size(),
                some_steps.size(),
                shifts + some_bulges.first,
                reflections + some_bulges.first * stride + some_steps.first,
                stride};
    }
};

/// Back substitution for a group of eigenvectors, of type X, of a quasi-triangular matrix.
template <class T, class X>
struct EigenvectorGroup {
    Matrix<const T> A;
    Matrix<X> vectors; ///< One in each row. The rows are contiguous, and padded to whole vectors.
    const X* values;
    const Real<T>* places; ///< The last row of each eigenvalue's block, whose elements are left as they are.
    Real<T> least_divisor;
    Real<T> limit; ///< An eigenvector is scaled down before an element exceeds this.
};

template <class T>
struct NonsymmetricKernels {
    Index lanes;
    void (*transform)(const SimilarityPass<T>& pass, Span columns);

    /// Takes a wave's steps and records them. Only rows from window.first on, which may be negative, and
    /// columns before window.end are updated.
    void (*chase)(const Wave<T>& wave, const Matrix<T>& H, Span window);
    Index strip_rows; ///< The widest sliver that `reflect` takes.
    /// Multiplies one sliver, which holds the wave's reach and a column of zeros, by its reflections.
    /// Meanwhile it fetches the column-major `upcoming` into the cache.
    void (*reflect)(const Wave<T>& wave, const Slivers<T>& strip, const Matrix<const T>& upcoming);

    /// Solves for these elements, to which those after them have already contributed.
    void (*substitute)(const EigenvectorGroup<T, T>& group, Span elements);
    void (*substitute_complex)(const EigenvectorGroup<T, std::complex<Real<T>>>& group, Span elements);
};

} // namespace morse::kernels
