/** @file
 *  MORSE's own routines. BLAS and LAPACK are declared in cblas.h, lapack.h and lapacke.h.
 */
#ifndef MORSE_H
#define MORSE_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers): this is a C header. */

#define MORSE_SUCCESS 0

/** Marks a function that the shared library exports. */
#if defined(__GNUC__)
#define MORSE_API __attribute__((visibility("default")))
#else
#define MORSE_API
#endif

#include "morse_batch.h"
#include "morse_tile.h"
#include "morse_tile_routines.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Gives the version of the library that the program runs with. It needs no initialisation.
 *  A null pointer skips that part.
 *  @return MORSE_SUCCESS.
 */
MORSE_API int MORSE_Version(int* major, int* minor, int* patch);

/** Sets the most threads that later calls use, in the whole process. It takes the place of MORSE_NUM_THREADS
 *  and of the other libraries' variables, and goes beyond the usable cores only if MORSE_NUM_THREADS is set.
 *  @param threads  The number, or 0 to return to the default.
 *  @return MORSE_SUCCESS, or MORSE_ERR_ILLEGAL_VALUE if the number is negative.
 */
MORSE_API int MORSE_Set_Num_Threads(int threads);

/** The most threads that a call uses, unless the program restricts it through OpenMP. */
MORSE_API int MORSE_Get_Num_Threads(void);

/** Describes the library as a call from this thread finds it: its version, instruction set, threads and
 *  settings, and the GPUs, which it opens; one "name: value" to a line. This is what `morse info` prints.
 *  @param text  Receives at most `size` bytes, the last of them a null. May be null when `size` is 0.
 *  @param size  The bytes at `text`.
 *  @return The length of the whole description, as for snprintf.
 */
MORSE_API size_t MORSE_Describe(char* text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
