// Solves with incomplete factors.
#pragma once

#include "sparse/operator.hpp"
#include "sparse/precond/levels.hpp"

namespace morse::sparse {

/// The inverse of (I + L) D (I + U).
template <class T>
class Triangles {
public:
    /// F has L below its diagonal, and D (I + U) on and above it, numbered by the levels, which must outlive
    /// this. If `hermitian`, U is L^H whatever F holds.
    Triangles(const Csr<T>& F, const Levels& levels, bool hermitian);

    void solve(const T* r, T* z);
    void solve_adjoint(const T* r, T* z);
    Recipe<T> recipe() const;

private:
    void solve(const Csr<T>& L, const Csr<T>& U, bool conjugated, const T* r, T* z);

    const Levels& levels_;
    bool hermitian_;
    Csr<T> lower_;
    Csr<T> upper_;
    Array<T> inverse_pivots_;
    Csr<T> adjoint_of_lower_;
    Csr<T> adjoint_of_upper_;
    Array<T> renumbered_;
};

} // namespace morse::sparse
