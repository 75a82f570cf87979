/** @file
 *  Iterative solvers for sparse systems and eigenproblems. docs/sparse.md is the manual.
 *
 *  Every function that returns an int returns a status, and morse_sparse_message() explains a failure.
 *  Arrays are copied, so the caller may free them. Blocks of vectors are column-major.
 *  One thread may use a matrix at a time. No initialisation is needed.
 */
#ifndef MORSE_SPARSE_H
#define MORSE_SPARSE_H

#include "morse.h"
#include "morse_market.h"

/** @name Statuses
 *  After 1 to 7, a solver has left its best iterate in x.
 *  @{
 */
#define MORSE_SPARSE_SUCCESS 0         /**< From a solver: the true residual meets the tolerance. */
#define MORSE_SPARSE_ITERATION_LIMIT 1 /**< The iterations ran out. */
#define MORSE_SPARSE_BREAKDOWN 2       /**< The method had to divide by zero, and restarts did not help. */
#define MORSE_SPARSE_STAGNATION 3      /**< The true residual no longer falls. */
#define MORSE_SPARSE_DIVERGENCE 4      /**< The residual grows without bound. */
#define MORSE_SPARSE_ZERO_PIVOT 5      /**< The preconditioner does not exist for this matrix. */
#define MORSE_SPARSE_NOT_FINITE 6      /**< The input holds NaN or Inf, or one arose. */
#define MORSE_SPARSE_STOPPED 7         /**< The monitor asked to stop. */
#define MORSE_SPARSE_BAD_INDEX 8       /**< An index is out of range, or pointers fall. */
#define MORSE_SPARSE_BAD_ARGUMENT 9
#define MORSE_SPARSE_NO_MEMORY 10
#define MORSE_SPARSE_CALLBACK_FAILED 11 /**< An operator or a preconditioner returned other than 0. */
#define MORSE_SPARSE_GPU_FAILED 12      /**< There is no GPU, or it has failed. */
/** @} */

/** The default of every option. */
#define MORSE_SPARSE_AUTO 0

/** @name Methods
 *  @{
 */
#define MORSE_SPARSE_CG 1 /**< For Hermitian definite matrices. */
#define MORSE_SPARSE_BICGSTAB 2
#define MORSE_SPARSE_CGS 3
#define MORSE_SPARSE_QMR 4 /**< Needs products with the adjoint. */
#define MORSE_SPARSE_TFQMR 5
#define MORSE_SPARSE_IDR 6 /**< With residual smoothing. */
#define MORSE_SPARSE_GMRES 7
#define MORSE_SPARSE_MINRES 8        /**< For Hermitian matrices, with a positive definite preconditioner. */
#define MORSE_SPARSE_JACOBI 9        /**< x += M (b - A x), where M is Jacobi's unless another is named. */
#define MORSE_SPARSE_ASYNC_JACOBI 10 /**< Block-asynchronous: the result depends on the threads' timing. */
#define MORSE_SPARSE_BLOCK_CG 11     /**< CG for all right-hand sides in one space. */
#define MORSE_SPARSE_LOBPCG 12       /**< What morse_sparse_?eigen uses. */
/** @} */

/** @name Preconditioners
 *  @{
 */
#define MORSE_SPARSE_PRECOND_NONE 1
#define MORSE_SPARSE_PRECOND_JACOBI 2
#define MORSE_SPARSE_PRECOND_BLOCK_JACOBI 3
#define MORSE_SPARSE_PRECOND_ILU0 4
#define MORSE_SPARSE_PRECOND_IC0 5
#define MORSE_SPARSE_PRECOND_PARILU 6
#define MORSE_SPARSE_PRECOND_PARIC 7
#define MORSE_SPARSE_PRECOND_PARILUT 8
#define MORSE_SPARSE_PRECOND_MULTIGRID 9
#define MORSE_SPARSE_PRECOND_CALLBACK 10
#define MORSE_SPARSE_PRECOND_ILUT 11 /**< LU that drops small entries, within `fill`. */
/** @} */

/** @name Switches
 *  @{
 */
#define MORSE_SPARSE_ON 1
#define MORSE_SPARSE_OFF 2
/** @} */

/** @name Where a solver runs
 *  @{
 */
#define MORSE_SPARSE_CPU 0
#define MORSE_SPARSE_GPU 1 /**< Vectors may then be in the host's memory or the device's. */
/** @} */

/** @name Flags
 *  Add them to an index base, or give them as an operator's properties.
 *  @{
 */
#define MORSE_SPARSE_DEVICE_ARRAYS 2 /**< The matrix's arrays are in a CUDA device's memory. */
#define MORSE_SPARSE_HERMITIAN 4     /**< The operator is Hermitian: symmetric, if it is real. */
#define MORSE_SPARSE_DEFINITE 8      /**< The operator is Hermitian and positive definite. */
/** @} */

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is a C header. */

/** A matrix or an operator of one precision, with the set-up of its last solve. */
typedef struct morse_sparse_matrix morse_sparse_matrix;

/** Sets y = A x if `trans` is 'N', and y = A^H x if it is 'C', which only QMR and morse_sparse_?multiply ask.
 *  x and y are distinct vectors of the matrix's type, in the host's memory. It runs on the caller's thread.
 *  @return 0, or anything else to end the call with MORSE_SPARSE_CALLBACK_FAILED.
 */
typedef int (*morse_sparse_apply)(void* context, char trans, const void* x, void* y);

/** Learns of each iteration, from 0. `residual` is the method's estimate of what morse_sparse_result reports.
 *  `column` counts right-hand sides from 0. A method for blocks gives column 0 and the largest residual.
 *  @return 0, or anything else to stop.
 */
typedef int (*morse_sparse_monitor)(void* context, int64_t column, int64_t iteration, double residual);

/** Zero asks for the default, so start from `morse_sparse_options options = {0};`. A null pointer does too.
 */
typedef struct morse_sparse_options {
    int method;
    int precond;
    /** A column has converged when |b - A x| <= max(rtol |b|, atol), in the 2-norm.
     *  If both are 0, rtol is 1e-8, or 1e-4 in single precision. */
    double rtol;
    double atol;
    int64_t max_iterations; /**< For each right-hand side: 10,000 with each method that is tried. */
    int use_guess;          /**< Unless it is 0, start from x. Otherwise x is not read. */
    int restart;            /**< GMRES's basis: 30, and at most 1,000. */
    int shadow;             /**< The s of IDR(s): 4, and at most 32. */
    int sweeps;             /**< Of ParILU, ParIC and ParILUT, or within a block of asynchronous Jacobi. */
    int block_size;         /**< Of block Jacobi and asynchronous Jacobi. */
    int overlap;            /**< The rows that a block of asynchronous Jacobi shares with the one before. */
    double fill;    /**< ParILUT's and ILUT's factors may have this many times the matrix's entries. */
    int scaling;    /**< A switch: equilibrate the matrix for the preconditioner. */
    int matching;   /**< A switch: move large entries to the diagonal for the preconditioner. */
    int reordering; /**< A switch: renumber the unknowns inside. */
    int largest;    /**< Unless it is 0, find the largest eigenvalues instead of the smallest. */
    int device;     /**< MORSE_SPARSE_CPU or MORSE_SPARSE_GPU. */
    morse_sparse_apply preconditioner; /**< An approximation to the inverse, in place of ours. */
    void* preconditioner_context;
    morse_sparse_monitor monitor;
    void* monitor_context;
    double* residuals; /**< Unless it is null, receives each column's residual. */
} morse_sparse_options;

typedef struct morse_sparse_result {
    int status;
    int method; /**< What was used last. */
    int precond;
    int64_t iterations; /**< The most that a column took. */
    int64_t converged;  /**< The number of columns that did. */
    /** The largest true |b - A x| / |b|. For eigenvalues, |A x - w B x| / (|A x| + |w| |B x|). */
    double residual;
    double setup_seconds;
    double solve_seconds;
} morse_sparse_result;

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

/** Explains the calling thread's last failure. The text lasts until the next one. */
MORSE_API const char* morse_sparse_message(void);

/** @name Names
 *  Such as "breakdown", "bicgstab" and "ilu0". A number out of range gives null.
 *  @{
 */
MORSE_API const char* morse_sparse_status_name(int status);
MORSE_API const char* morse_sparse_method_name(int method);
MORSE_API const char* morse_sparse_precond_name(int precond);
/** @} */

/** @name csr
 *  Makes a matrix from compressed rows. Pointers and indices count from `base`, 0 or 1. A row's entries may
 *  come in any order, and duplicates are added. There may be up to 2^31 - 1 rows and columns.
 *  After a failure, *A is null.
 *  @{
 */
MORSE_API int morse_sparse_scsr(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* col_index, const float* values, int base);
MORSE_API int morse_sparse_dcsr(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* col_index, const double* values, int base);
MORSE_API int morse_sparse_ccsr(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* col_index, const morse_complex_float* values, int base);
MORSE_API int morse_sparse_zcsr(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* col_index, const morse_complex_double* values, int base);
MORSE_API int morse_sparse_scsr64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* col_index, const float* values, int base);
MORSE_API int morse_sparse_dcsr64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* col_index, const double* values, int base);
MORSE_API int morse_sparse_ccsr64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* col_index, const morse_complex_float* values, int base);
MORSE_API int morse_sparse_zcsr64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* col_index, const morse_complex_double* values, int base);
/** @} */

/** @name csc
 *  As csr, from compressed columns.
 *  @{
 */
MORSE_API int morse_sparse_scsc(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* row_index, const float* values, int base);
MORSE_API int morse_sparse_dcsc(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* row_index, const double* values, int base);
MORSE_API int morse_sparse_ccsc(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* row_index, const morse_complex_float* values, int base);
MORSE_API int morse_sparse_zcsc(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int32_t* starts,
                                const int32_t* row_index, const morse_complex_double* values, int base);
MORSE_API int morse_sparse_scsc64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* row_index, const float* values, int base);
MORSE_API int morse_sparse_dcsc64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* row_index, const double* values, int base);
MORSE_API int morse_sparse_ccsc64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* row_index, const morse_complex_float* values, int base);
MORSE_API int morse_sparse_zcsc64(morse_sparse_matrix** A, int64_t rows, int64_t cols, const int64_t* starts,
                                  const int32_t* row_index, const morse_complex_double* values, int base);
/** @} */

/** @name coo
 *  As csr, from `count` entries in any order.
 *  @{
 */
MORSE_API int morse_sparse_scoo(morse_sparse_matrix** A, int64_t rows, int64_t cols, int64_t count,
                                const int32_t* row_index, const int32_t* col_index, const float* values,
                                int base);
MORSE_API int morse_sparse_dcoo(morse_sparse_matrix** A, int64_t rows, int64_t cols, int64_t count,
                                const int32_t* row_index, const int32_t* col_index, const double* values,
                                int base);
MORSE_API int morse_sparse_ccoo(morse_sparse_matrix** A, int64_t rows, int64_t cols, int64_t count,
                                const int32_t* row_index, const int32_t* col_index,
                                const morse_complex_float* values, int base);
MORSE_API int morse_sparse_zcoo(morse_sparse_matrix** A, int64_t rows, int64_t cols, int64_t count,
                                const int32_t* row_index, const int32_t* col_index,
                                const morse_complex_double* values, int base);
/** @} */

/** @name operator
 *  Makes a matrix of order n that is known only by its products. `properties` is 0, MORSE_SPARSE_HERMITIAN or
 *  MORSE_SPARSE_DEFINITE.
 *  @{
 */
MORSE_API int morse_sparse_soperator(morse_sparse_matrix** A, int64_t n, morse_sparse_apply apply,
                                     void* context, int properties);
MORSE_API int morse_sparse_doperator(morse_sparse_matrix** A, int64_t n, morse_sparse_apply apply,
                                     void* context, int properties);
MORSE_API int morse_sparse_coperator(morse_sparse_matrix** A, int64_t n, morse_sparse_apply apply,
                                     void* context, int properties);
MORSE_API int morse_sparse_zoperator(morse_sparse_matrix** A, int64_t n, morse_sparse_apply apply,
                                     void* context, int properties);
/** @} */

/** @name update
 *  Gives the matrix new values, in the order and number of those that made it. The next solve reuses what
 *  its set-up derived from the pattern. After a failure, the matrix is as it was.
 *  @{
 */
MORSE_API int morse_sparse_supdate(morse_sparse_matrix* A, const float* values);
MORSE_API int morse_sparse_dupdate(morse_sparse_matrix* A, const double* values);
MORSE_API int morse_sparse_cupdate(morse_sparse_matrix* A, const morse_complex_float* values);
MORSE_API int morse_sparse_zupdate(morse_sparse_matrix* A, const morse_complex_double* values);
/** @} */

/** @name multiply
 *  Y = op(A) X for `count` vectors. `trans` is 'N', 'T' or 'C'.
 *  @{
 */
MORSE_API int morse_sparse_smultiply(morse_sparse_matrix* A, char trans, int64_t count, const float* X,
                                     int64_t ldx, float* Y, int64_t ldy);
MORSE_API int morse_sparse_dmultiply(morse_sparse_matrix* A, char trans, int64_t count, const double* X,
                                     int64_t ldx, double* Y, int64_t ldy);
MORSE_API int morse_sparse_cmultiply(morse_sparse_matrix* A, char trans, int64_t count,
                                     const morse_complex_float* X, int64_t ldx, morse_complex_float* Y,
                                     int64_t ldy);
MORSE_API int morse_sparse_zmultiply(morse_sparse_matrix* A, char trans, int64_t count,
                                     const morse_complex_double* X, int64_t ldx, morse_complex_double* Y,
                                     int64_t ldy);
/** @} */

/** @name solve
 *  Solves A X = B. The set-up is kept for further calls with the same preconditioner.
 *  `options` and `result` may be null. X may be B.
 *  @{
 */
MORSE_API int morse_sparse_ssolve(morse_sparse_matrix* A, const morse_sparse_options* options, int64_t nrhs,
                                  const float* B, int64_t ldb, float* X, int64_t ldx,
                                  morse_sparse_result* result);
MORSE_API int morse_sparse_dsolve(morse_sparse_matrix* A, const morse_sparse_options* options, int64_t nrhs,
                                  const double* B, int64_t ldb, double* X, int64_t ldx,
                                  morse_sparse_result* result);
MORSE_API int morse_sparse_csolve(morse_sparse_matrix* A, const morse_sparse_options* options, int64_t nrhs,
                                  const morse_complex_float* B, int64_t ldb, morse_complex_float* X,
                                  int64_t ldx, morse_sparse_result* result);
MORSE_API int morse_sparse_zsolve(morse_sparse_matrix* A, const morse_sparse_options* options, int64_t nrhs,
                                  const morse_complex_double* B, int64_t ldb, morse_complex_double* X,
                                  int64_t ldx, morse_sparse_result* result);
/** @} */

/** @name precondition
 *  Z = M R, where M is the approximate inverse with which a solve with these options would start.
 *  @{
 */
MORSE_API int morse_sparse_sprecondition(morse_sparse_matrix* A, const morse_sparse_options* options,
                                         int64_t count, const float* R, int64_t ldr, float* Z, int64_t ldz);
MORSE_API int morse_sparse_dprecondition(morse_sparse_matrix* A, const morse_sparse_options* options,
                                         int64_t count, const double* R, int64_t ldr, double* Z, int64_t ldz);
MORSE_API int morse_sparse_cprecondition(morse_sparse_matrix* A, const morse_sparse_options* options,
                                         int64_t count, const morse_complex_float* R, int64_t ldr,
                                         morse_complex_float* Z, int64_t ldz);
MORSE_API int morse_sparse_zprecondition(morse_sparse_matrix* A, const morse_sparse_options* options,
                                         int64_t count, const morse_complex_double* R, int64_t ldr,
                                         morse_complex_double* Z, int64_t ldz);
/** @} */

/** @name eigen
 *  Finds the k smallest eigenvalues of A x = w B x, in rising order, or the k largest, in falling order.
 *  A is Hermitian. B is positive definite, or null for the identity. The columns of X get B-orthonormal
 *  eigenvectors. A pair has converged when |A x - w B x| <= max(rtol (|A x| + |w| |B x|), atol |B x|).
 *  If w is zero to working precision, the size of the terms of A x, or of the other eigenvalues, stands in
 * for that sum.
 *  @{
 */
MORSE_API int morse_sparse_seigen(morse_sparse_matrix* A, morse_sparse_matrix* B,
                                  const morse_sparse_options* options, int64_t k, float* w, float* X,
                                  int64_t ldx, morse_sparse_result* result);
MORSE_API int morse_sparse_deigen(morse_sparse_matrix* A, morse_sparse_matrix* B,
                                  const morse_sparse_options* options, int64_t k, double* w, double* X,
                                  int64_t ldx, morse_sparse_result* result);
MORSE_API int morse_sparse_ceigen(morse_sparse_matrix* A, morse_sparse_matrix* B,
                                  const morse_sparse_options* options, int64_t k, float* w,
                                  morse_complex_float* X, int64_t ldx, morse_sparse_result* result);
MORSE_API int morse_sparse_zeigen(morse_sparse_matrix* A, morse_sparse_matrix* B,
                                  const morse_sparse_options* options, int64_t k, double* w,
                                  morse_complex_double* X, int64_t ldx, morse_sparse_result* result);
/** @} */

/** Frees a matrix and its set-up. A may be null. */
MORSE_API void morse_sparse_destroy(morse_sparse_matrix* A);

#ifdef __cplusplus
}
#endif

#endif
