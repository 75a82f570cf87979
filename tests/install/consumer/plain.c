/* Knows nothing of MORSE, and has integers of whichever width its flags choose. */
#include <stdlib.h>

#include <cblas.h>
#include <lapacke.h>

int main(void)
{
    double a[] = {1, 4, 2, 4};
    double x[] = {5, 12};
    lapack_int ipiv[] = {-1, -1};
    const lapack_int info = LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, ipiv, x, 2);
    const int is_right = info == 0 && ipiv[0] == 2 && ipiv[1] == 2 && cblas_ddot(2, x, -1, x, 1) == 4;
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
