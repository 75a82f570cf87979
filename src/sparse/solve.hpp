// The calls that users make: they choose methods, check true residuals, restart, and keep the best iterate.
#pragma once

#include "sparse/krylov/search.hpp"
#include "sparse/matrix.hpp"

namespace morse::sparse {

inline constexpr int most_restart = 1000;
inline constexpr int most_shadows = 32;

/// As morse_sparse_options, once checked.
struct SolveOptions {
    Method method = Method::Automatic;
    SetupOptions setup;
    double rtol = 0;
    double atol = 0;
    Index max_iterations = 0;
    bool uses_guess = false;
    int restart = 0;
    int shadow = 0;
    int overlap = 0;
    bool wants_largest = false;
    bool is_on_gpu = false;
    Callback preconditioner = nullptr;
    void* preconditioner_context = nullptr;
    Reporter reporter;
    double* residuals = nullptr;
};

/// As morse_sparse_result. It is filled in as far as a call gets.
struct Report {
    Method method = Method::Automatic;
    Precond precond = Precond::Automatic;
    Index iterations = 0;
    Index converged = 0;
    double residual = std::numeric_limits<double>::quiet_NaN();
    double setup_seconds = 0;
    double solve_seconds = 0;
};

/// Vectors of the caller's.
struct Vectors {
    void* data;
    Index distance; ///< In bytes.

    void* operator[](Index j) const { return static_cast<std::byte*>(data) + j * distance; }
};

/// These throw whatever is not a success, once they have stored what they have. A is square.
void solve(SparseMatrix& A, const SolveOptions& options, Index count, const Vectors& B, const Vectors& X,
           Report& report);
void precondition(SparseMatrix& A, const SolveOptions& options, Index count, const Vectors& R,
                  const Vectors& Z);
/// `w` has real numbers of A's precision.
void find_eigenpairs(SparseMatrix& A, SparseMatrix* B, const SolveOptions& options, Index count, void* w,
                     const Vectors& X, Report& report);

/// Null if there is no such number.
const char* status_name(int status);
const char* method_name(int method);
const char* precond_name(int precond);

} // namespace morse::sparse
