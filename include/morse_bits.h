/** @file
 *  Matrices of bits, Boolean and over GF(2). docs/bits.md is the manual. No initialisation is needed.
 *
 *  A matrix is rows of 64-bit words, lowest bit first: element (i, j) is `A[i * lda + j / 64] >> j % 64 & 1`.
 *  Bits past the last column are ignored on input and left alone on output.
 *
 *  A routine returns 0, or minus the position of its first illegal argument, and then changes nothing. An
 * output that shares a word with an input is illegal, unless the routine allows it. An empty matrix may be
 * null.
 */
#ifndef MORSE_BITS_H
#define MORSE_BITS_H

#include "morse.h"

/** @name Algebras
 *  @{
 */
#define MORSE_BITS_BOOLEAN 0 /**< An element of a product is an OR of ANDs. */
#define MORSE_BITS_GF2 1     /**< It is an XOR of ANDs. */
/** @} */

#ifdef __cplusplus
extern "C" {
#endif

/** C = A B, where A is m x k and B is k x n. */
MORSE_API int morse_bits_multiply(int algebra, int64_t m, int64_t n, int64_t k, const uint64_t* A,
                                  int64_t lda, const uint64_t* B, int64_t ldb, uint64_t* C, int64_t ldc);

/** C = A B for upper triangular matrices of order n. Bits below the diagonals of A and B are ignored, and
 * those of C are cleared.
 */
MORSE_API int morse_bits_multiply_upper(int algebra, int64_t n, const uint64_t* A, int64_t lda,
                                        const uint64_t* B, int64_t ldb, uint64_t* C, int64_t ldc);

/** @name and, or, xor
 *  Element by element, on m x n matrices. C may be A or B, with the same stride.
 *  @{
 */
MORSE_API int morse_bits_and(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                             int64_t ldb, uint64_t* C, int64_t ldc);
MORSE_API int morse_bits_or(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                            int64_t ldb, uint64_t* C, int64_t ldc);
MORSE_API int morse_bits_xor(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                             int64_t ldb, uint64_t* C, int64_t ldc);
/** @} */

/** B = A, both m x n. */
MORSE_API int morse_bits_copy(int64_t m, int64_t n, const uint64_t* A, int64_t lda, uint64_t* B, int64_t ldb);

/** Clears an m x n matrix. */
MORSE_API int morse_bits_zero(int64_t m, int64_t n, uint64_t* A, int64_t lda);

/** B = A^T, where A is m x n. */
MORSE_API int morse_bits_transpose(int64_t m, int64_t n, const uint64_t* A, int64_t lda, uint64_t* B,
                                   int64_t ldb);

/** Sets `*first` to the least i, from 0, for which element (i, i) is set, or to -1. */
MORSE_API int morse_bits_find_diagonal(int64_t n, const uint64_t* A, int64_t lda, int64_t* first);

/** Replaces a graph, in which (i, j) is an edge from i to j, by its transitive closure: (i, j) is set if a
 * path of one or more edges leads from i to j. So the diagonal marks the vertices that lie on a cycle.
 */
MORSE_API int morse_bits_closure(int64_t n, uint64_t* A, int64_t lda);

/* On a GPU.
 *
 * A routine that takes a sequence queues its work there and returns. Work on one sequence runs in order. Work
 * on different ones may overlap, unless one writes a device matrix that the other uses: they then run in the
 * order of their calls. An array of the host's belongs to the sequence until morse_bits_sequence_wait has
 * returned.
 *
 * Besides illegal arguments, these report MORSE_ERR_NOT_SUPPORTED if there is no GPU,
 * MORSE_ERR_OUT_OF_RESOURCES if memory is refused, and MORSE_ERR_UNEXPECTED once the device has failed.
 */

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is a C header. */
typedef struct morse_bits_sequence morse_bits_sequence;
typedef struct morse_bits_gpu_matrix morse_bits_gpu_matrix;
/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

/** Makes a sequence. After a failure, `*sequence` is null. */
MORSE_API int morse_bits_sequence_create(morse_bits_sequence** sequence);
/** Returns when all that is queued on the sequence has run, and its results are in the host's arrays. */
MORSE_API int morse_bits_sequence_wait(morse_bits_sequence* sequence);
/** Waits for a sequence, and frees it. It may be null. */
MORSE_API int morse_bits_sequence_destroy(morse_bits_sequence* sequence);

/** Makes an m x n matrix of zeros on the GPU. After a failure, `*dA` is null. */
MORSE_API int morse_bits_gpu_create(int64_t m, int64_t n, morse_bits_gpu_matrix** dA);
/** Waits for the work that uses a matrix, and frees it. It may be null. */
MORSE_API int morse_bits_gpu_destroy(morse_bits_gpu_matrix* dA);

/** dA = A. */
MORSE_API int morse_bits_gpu_write(const uint64_t* A, int64_t lda, morse_bits_gpu_matrix* dA,
                                   morse_bits_sequence* sequence);
/** A = dA, as it is at this point of the sequence. */
MORSE_API int morse_bits_gpu_read(morse_bits_gpu_matrix* dA, uint64_t* A, int64_t lda,
                                  morse_bits_sequence* sequence);

/** dC = dA dB, by the method of the Four Russians. dC is neither of the others. */
MORSE_API int morse_bits_gpu_multiply(int algebra, morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                      morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);
/** The same by the cubic method, whose time goes with the number of ones in dA. */
MORSE_API int morse_bits_gpu_multiply_cubic(int algebra, morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                            morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);
/** As morse_bits_multiply_upper. */
MORSE_API int morse_bits_gpu_multiply_upper(int algebra, morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                            morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);

/** @name Elementwise on a GPU
 *  As the routines without `gpu` in their names. An output may be an input.
 *  @{
 */
MORSE_API int morse_bits_gpu_and(morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                 morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);
MORSE_API int morse_bits_gpu_or(morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);
MORSE_API int morse_bits_gpu_xor(morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                 morse_bits_gpu_matrix* dC, morse_bits_sequence* sequence);
MORSE_API int morse_bits_gpu_copy(morse_bits_gpu_matrix* dA, morse_bits_gpu_matrix* dB,
                                  morse_bits_sequence* sequence);
MORSE_API int morse_bits_gpu_zero(morse_bits_gpu_matrix* dA, morse_bits_sequence* sequence);
MORSE_API int morse_bits_gpu_find_diagonal(morse_bits_gpu_matrix* dA, int64_t* first,
                                           morse_bits_sequence* sequence);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
