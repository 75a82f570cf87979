// Back-transformations: products of many reflections, applied to strips of a matrix that stay in cache.
#pragma once

#include "kernels/reflection_groups.hpp"
#include "lapack/qr.hpp"

namespace morse::spectral {

/// A copy of Q or of its adjoint, in about half the memory of a square. The vectors may also be those of a QL
/// factorization, seen with rows and columns reversed. Nothing here fails when memory is refused.
template <class T>
class Reflections {
public:
    /// The elements of memory that k reflections of m rows need.
    static Index size_for(Index m, Index k);
    Reflections(const lapack::Orthogonal<T>& Q, lapack::Form form, T* memory);

    /// C = Q C, for a C in either layout. Its rows are reversed if those of the vectors are.
    /// Returns as ormqr.
    Index apply(const Matrix<T>& C) const { return apply(C, false); }
    /// The same, sooner, where C holds the identity and the form is plain.
    Index apply_to_identity(const Matrix<T>& C) const { return apply(C, true); }

private:
    /// The groups are numbered in the order in which they act.
    Index first_reflection(Index step) const;
    kernels::ReflectionGroup<T> group(Index step) const;
    void copy_group(const lapack::Orthogonal<T>& Q, Index step) const;
    void copy_panel(const lapack::Orthogonal<T>& Q, Index step) const;
    Index apply(const Matrix<T>& C, bool is_identity) const;
    Index apply_panels(const Matrix<T>& C) const;

    Index m_;
    Index k_;
    Index
        count_; ///< Reflections in a group. Where strips would not stay in cache, the groups are wide panels.
    Index groups_;
    lapack::Form form_;
    bool is_reversed_;
    T* memory_;
};

/// As ormqr, without the cost of its triangular factors where strips of C stay in cache.
template <class T>
Index apply_reflections(const lapack::Orthogonal<T>& Q, lapack::Form form, const Matrix<T>& C);

/// The reflections of a bulge chase on a band of order n and width b. Step t of sweep s acts on at most b
/// rows, from number s + 1 + t b on. Q is their product, by sweeps and within each by steps.
template <class T>
class ChasedReflections {
public:
    /// The elements of memory that it needs: a little over n^2 / 2.
    static Index size_for(Index n, Index b);
    /// All start as the identity.
    ChasedReflections(Index n, Index b, T* memory);

    /// Keeps I - tau v v^H, where v[0] is an implied 1. Threads may store different ones at once.
    void store(Index sweep, Index step, const T* v, Index length, T tau) const;

    /// C = Q C, for a C of n rows in either layout. It also works when memory is refused.
    void apply(const Matrix<T>& C) const;

private:
    /// Those of one step in a few sweeps, of which `sweep` is the first.
    kernels::ReflectionGroup<T> group(Index sweep, Index step) const;

    Index n_;
    Index b_;
    T* memory_;
};

} // namespace morse::spectral
