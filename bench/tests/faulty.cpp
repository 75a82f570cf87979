// A BLAS with the faults that the benchmark must report.
#include <cstdlib>

extern "C" {

/// Misses the last entry.
void daxpy_(const int* n, const double* alpha, const double* x, const int* incx, double* y, const int* incy)
{
    for (int i = 0; i < *n - 1; ++i) {
        y[i * *incy] += *alpha * x[i * *incx];
    }
}

/// Does nothing.
void dgemm_() {}

/// Ends its process.
void dcopy_()
{
    std::_Exit(3);
}
}
