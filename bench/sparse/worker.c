/* Solves a problem of problems.py with MORSE: usage is morse_bench_sparse FILE REPEATS ITERATIONS METHOD
 * PRECOND. Prints the seconds from the caller's arrays to x, the iterations, the true residual, and what was
 * used. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "morse_sparse.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void* read_array(FILE* file, int64_t count, size_t size)
{
    void* array = malloc((size_t)count * size);
    if (file == NULL || array == NULL || fread(array, size, (size_t)count, file) != (size_t)count) {
        fputs("cannot read the problem\n", stderr);
        exit(1);
    }
    return array;
}

static int number_of(const char* name, const char* (*name_of)(int))
{
    int number = 0;
    while (name_of(number) != NULL && strcmp(name_of(number), name) != 0) {
        ++number;
    }
    return number;
}

int main(int argc, char** argv)
{
    if (argc != 6) {
        fputs("usage: morse_bench_sparse FILE REPEATS ITERATIONS METHOD PRECOND\n", stderr);
        return 2;
    }
    FILE* file = fopen(argv[1], "rb");
    const int64_t* sizes = read_array(file, 2, sizeof(int64_t));
    const int64_t n = sizes[0];
    const int32_t* starts = read_array(file, n + 1, sizeof(int32_t));
    const int32_t* columns = read_array(file, sizes[1], sizeof(int32_t));
    const double* values = read_array(file, sizes[1], sizeof(double));
    const double* b = read_array(file, n, sizeof(double));
    double* x = memcpy(malloc((size_t)n * sizeof(double)), b, (size_t)n * sizeof(double));

    morse_sparse_options options = {0};
    options.max_iterations = strtol(argv[3], NULL, 10);
    options.method = number_of(argv[4], morse_sparse_method_name);
    options.precond = number_of(argv[5], morse_sparse_precond_name);
    morse_sparse_result result = {0};
    double best = INFINITY;
    for (long repeat = strtol(argv[2], NULL, 10); repeat > 0; --repeat) {
        const double start = now();
        morse_sparse_matrix* A = NULL;
        morse_sparse_dcsr(&A, n, n, starts, columns, values, 0);
        morse_sparse_dsolve(A, &options, 1, b, n, x, n, &result);
        best = fmin(best, now() - start);
        morse_sparse_destroy(A);
    }

    double residual = 0;
    double size = 0;
    for (int64_t i = 0; i < n; ++i) {
        double r = b[i];
        for (int32_t k = starts[i]; k < starts[i + 1]; ++k) {
            r -= values[k] * x[columns[k]];
        }
        residual += r * r;
        size += b[i] * b[i];
    }
    printf("%g %lld %g %s+%s %g\n", best, (long long)result.iterations, sqrt(residual / size),
           morse_sparse_method_name(result.method), morse_sparse_precond_name(result.precond),
           result.setup_seconds);
    return 0;
}
