/* The names for 64-bit integers, beside the plain ones in one program. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cblas_64.h>
#include <lapacke_64.h>

#define EXPECT(condition) failed(condition, #condition)

/* OpenBLAS's spelling. */
double cblas_ddot64_(int64_t n, const double* x, int64_t incx, const double* y, int64_t incy);
int64_t LAPACKE_dgetrf64_(int layout, int64_t m, int64_t n, double* a, int64_t lda, int64_t* ipiv);

static int64_t reported;

void xerbla_(const char* routine, const int* position, size_t length)
{
    printf("xerbla_: argument %d of %.*s\n", *position, (int)length, routine);
    reported = 32000 + *position;
}

void xerbla_64_(const char* routine, const int64_t* position, size_t length)
{
    printf("xerbla_64_: argument %d of %.*s\n", (int)*position, (int)length, routine);
    reported = 64000 + *position;
}

static int failed(int passed, const char* what)
{
    printf("%s: %s\n", what, passed ? "passed" : "FAILED");
    return !passed;
}

static int64_t is_negative(const double* real, const double* imaginary)
{
    return *real < 0 && *imaginary == 0;
}

static int check_results(void)
{
    double a[] = {1, 2, 4, 4};
    double again[] = {1, 4, 2, 4};
    double x[] = {5, 12};
    int64_t ipiv[] = {-1, -1};
    int failures = EXPECT(LAPACKE_dgesv_64(LAPACK_ROW_MAJOR, 2, 1, a, 2, ipiv, x, 1) == 0);
    failures += EXPECT(x[0] == 1 && x[1] == 2 && ipiv[0] == 2 && ipiv[1] == 2);
    failures += EXPECT(cblas_ddot(2, x, 1, x, 1) == 5 && cblas_ddot_64(2, x, 1, x, 1) == 5);
    failures += EXPECT(cblas_ddot64_(2, x, -1, x, 1) == 4);
    failures += EXPECT(LAPACKE_dgetrf64_(LAPACK_COL_MAJOR, 2, 2, again, 2, ipiv) == 0 && again[0] == 4);

    double t[] = {3, 0, 1, -2};
    double wr[2];
    double wi[2];
    int64_t selected = -1;
    LAPACKE_dgees_64(LAPACK_COL_MAJOR, 'N', 'S', is_negative, 2, t, 2, &selected, wr, wi, NULL, 1);
    return failures + EXPECT(selected == 1 && wr[0] == -2);
}

static int check_errors(void)
{
    /* Its lower half is 1. */
    const int64_t negative = 1 - ((int64_t)1 << 32);
    double a[] = {INFINITY, 1, 1, 1, 1, 1, 1, 1, 1};
    double s[3];
    int failures = EXPECT(LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', -1, a, 1) == -3 && reported == 32002);
    failures +=
        EXPECT(LAPACKE_dpotrf_work_64(LAPACK_COL_MAJOR, 'L', negative, a, 1) == -3 && reported == 64002);
    failures += EXPECT(LAPACKE_dgeqlf_work_64(LAPACK_COL_MAJOR, negative, 1, a, 1, s, s, 1) == -2 &&
                       reported == 64001);
    failures +=
        EXPECT(LAPACKE_dgesdd_64(LAPACK_COL_MAJOR, 'N', 3, 3, a, 3, s, NULL, 1, NULL, 1) > 0 && isnan(s[0]));

    a[0] = NAN;
    failures += EXPECT(LAPACKE_dpotrf_64(LAPACK_COL_MAJOR, 'L', 1, a, 1) == -4);
    LAPACKE_set_nancheck(0);
    failures +=
        EXPECT(LAPACKE_get_nancheck_64() == 0 && LAPACKE_dpotrf_64(LAPACK_COL_MAJOR, 'L', 1, a, 1) == 1);
    return failures;
}

int main(void)
{
    return check_results() + check_errors() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
