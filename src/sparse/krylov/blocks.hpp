// The methods that work on several vectors at once.
#pragma once

#include "sparse/krylov/search.hpp"
#include "sparse/krylov/small.hpp"

namespace morse::sparse {

/// A right-hand side of block CG.
struct BlockColumn {
    double target; ///< For its residual, which starts with length 1 or 0.
    double scale;  ///< Makes that what the monitor is told.
};

struct BlockOutcome {
    Index iterations = 0;
    bool was_stopped = false;
};

/// Leaves in X the best solutions of A X = R that it has seen, and overwrites R.
BlockOutcome block_cg(Recorder& recorder, Map& A, const Preconditioning& M, const VecBlock& R,
                      const VecBlock& X, std::span<const BlockColumn> columns, Index limit,
                      const Reporter& reporter);

struct EigenProblem {
    Map* A;
    Map* B; ///< May be null.
    Index count;
    bool wants_largest;
    double rtol;
    double atol;
    Index limit;
    /// The caller's vectors.
    void* X;
    Index distance; ///< In bytes.
    bool uses_guess;
};

struct Eigenpairs {
    Status status;
    Index iterations;
    Index converged;
    std::vector<double> values;
    std::vector<double> residuals;
    bool is_at_rounding = false; ///< No preconditioner would do better.
};

Eigenpairs lobpcg(Recorder& recorder, const EigenProblem& problem, const Preconditioning& M,
                  const Reporter& reporter);

} // namespace morse::sparse
