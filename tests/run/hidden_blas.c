/* Stands for a program's own BLAS and LAPACK. Only the question of its integers' width may get past a
 * preload. */
#include <stdint.h>
#include <stdlib.h>

double cblas_dasum(INTEGER n, const double* x)
{
    return n > 0 ? *x : 0;
}

/* As in the libraries that wrap a CBLAS, this call goes through the loader. */
double dasum_(const INTEGER* n, const double* x)
{
    return cblas_dasum(*n, x);
}

void cblas_dgemm(void)
{
    abort();
}
void dgesv_(void)
{
    abort();
}
void dgeql2_(void)
{
    abort();
}
void dlarnv_(void)
{
    abort();
}
void dtrsm_(void)
{
    abort();
}
void LAPACKE_dlaset(void)
{
    abort();
}
void xerbla_(void)
{
    abort();
}
