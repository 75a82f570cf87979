// The choices that a caller has. The enumerators have the values of morse_sparse.h.
#pragma once

#include "core/scalar.hpp"

namespace morse::sparse {

enum class Method : unsigned char {
    Automatic,
    Cg,
    Bicgstab,
    Cgs,
    Qmr,
    Tfqmr,
    Idr,
    Gmres,
    Minres,
    Jacobi,
    AsyncJacobi,
    BlockCg,
    Lobpcg,
};

enum class Precond : unsigned char {
    Automatic,
    None,
    Jacobi,
    BlockJacobi,
    Ilu0,
    Ic0,
    ParIlu,
    ParIc,
    ParIlut,
    Multigrid,
    Callback,
    Ilut,
};

enum class Switch : unsigned char { Automatic, On, Off };

/// What a set-up depends on. A zero asks for the default.
struct SetupOptions {
    Precond precond = Precond::Automatic;
    int sweeps = 0;     ///< Of ParILU, ParIC and ParILUT.
    int block_size = 0; ///< Of block Jacobi.
    double fill = 0;    ///< ParILUT's factors may have this many times the matrix's entries.
    Switch scaling = Switch::Automatic;
    Switch matching = Switch::Automatic;
    Switch reordering = Switch::Automatic;
    bool one_level = false; ///< Multigrid's smoother is enough.
    bool definite = false;  ///< The method needs a positive definite one, so Jacobi takes magnitudes.

    bool operator==(const SetupOptions&) const = default;
};

} // namespace morse::sparse
