/** @file
 *  Matrix Market files. morse_sparse.h includes this.
 *
 *  Each routine returns MORSE_SUCCESS, or one of these with the cause in the matrix's `message`:
 *  - MORSE_ERR_ILLEGAL_VALUE: the file is malformed, or an argument is illegal;
 *  - MORSE_ERR_NOT_SUPPORTED: the file is compressed, or is not ASCII or UTF-8 text;
 *  - MORSE_ERR_INTERNAL_LIMIT: it has more than 2147483647 rows or columns;
 *  - MORSE_ERR_FILESYSTEM, MORSE_ERR_OUT_OF_RESOURCES: the system refused the file, or memory.
 */
#ifndef MORSE_MARKET_H
#define MORSE_MARKET_H

#include "morse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-macro-to-enum, readability-identifier-naming): a C header. */

/* Formats */
#define MORSE_MARKET_AS_STORED 0
#define MORSE_MARKET_COORDINATE 1
#define MORSE_MARKET_ARRAY 2

/* Fields */
#define MORSE_MARKET_REAL 0
#define MORSE_MARKET_COMPLEX 1
#define MORSE_MARKET_INTEGER 2
#define MORSE_MARKET_PATTERN 3

/* Symmetries */
#define MORSE_MARKET_GENERAL 0
#define MORSE_MARKET_SYMMETRIC 1
#define MORSE_MARKET_SKEW_SYMMETRIC 2
#define MORSE_MARKET_HERMITIAN 3

/** A whole matrix: both triangles are here, whatever its symmetry. */
typedef struct morse_market_matrix {
    int64_t rows;
    int64_t columns;
    int64_t entries;   /**< The length of the arrays below: `rows * columns` in the array format. */
    int32_t* row;      /**< From 0, in any order and perhaps repeated. Null in the array format. */
    int32_t* column;   /**< Likewise. */
    double* values;    /**< Pairs if complex; ones for a pattern. The array format goes column by column. */
    int format;        /**< MORSE_MARKET_COORDINATE or MORSE_MARKET_ARRAY. */
    int field;         /**< MORSE_MARKET_REAL, _COMPLEX, _INTEGER or _PATTERN. */
    int symmetry;      /**< MORSE_MARKET_GENERAL, _SYMMETRIC, _SKEW_SYMMETRIC or _HERMITIAN. */
    int64_t line;      /**< After a failure: the line at fault, from 1, or 0 if it is no line's. */
    char message[512]; /**< After a failure: the file, the line and the cause. */
} morse_market_matrix;

/* NOLINTEND(modernize-use-using, modernize-macro-to-enum, readability-identifier-naming) */

/** Reads a file or a pipe, whatever the locale.
 *  @param format  The format wanted. MORSE_MARKET_COORDINATE leaves out an array's zeros, and
 *                 MORSE_MARKET_ARRAY adds up repeated entries.
 *  @param matrix  Is overwritten; pass it to morse_market_free afterwards. After a failure it holds no
 * arrays.
 */
MORSE_API int morse_market_read(const char* path, int format, morse_market_matrix* matrix);

/** As morse_market_read, for `length` bytes in memory, which need not end in a null. */
MORSE_API int morse_market_parse(const char* text, int64_t length, int format, morse_market_matrix* matrix);

/** Writes a matrix, with the fewest digits that read back exactly. If it has a symmetry, the lower triangle
 * is written. A file already at `path` is replaced only once the new one is complete.
 *  @param matrix  Only its `line` and `message` are changed. Its arrays may be the caller's own.
 */
MORSE_API int morse_market_write(const char* path, morse_market_matrix* matrix);

/** Frees the arrays that morse_market_read or morse_market_parse made, and sets their pointers to null. */
MORSE_API void morse_market_free(morse_market_matrix* matrix);

#ifdef __cplusplus
}
#endif

#endif
