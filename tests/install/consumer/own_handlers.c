/* A program with its own error handlers must link, and the library must call them. */
#include <stdio.h>
#include <stdlib.h>

#include <cblas.h>
#include <lapacke.h>

static int reported;

void xerbla_(const char* routine, const int* position, size_t length)
{
    printf("xerbla_: argument %d of %.*s\n", *position, (int)length, routine);
    reported = *position;
}

void cblas_xerbla(int position, const char* name, const char* form, ...)
{
    printf("cblas_xerbla: argument %d of %s %s\n", position, name, form);
    reported = 100 + position;
}

int main(void)
{
    double a[1] = {1};
    double work[1];
    int failures = 0;

    /* One of MORSE's routines, one of the reference's, and CBLAS. */
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', -1, a, 1);
    failures += reported != 2;
    LAPACKE_dgeqr2_work(LAPACK_COL_MAJOR, -1, 1, a, 1, work, work);
    failures += reported != 1;
    cblas_dgemv((CBLAS_LAYOUT)0, CblasNoTrans, 1, 1, 1, a, 1, a, 1, 0, work, 1);
    failures += reported != 101;
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
