/* Uses each installed C header. The argument is the version to expect. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cblas.h>
#include <lapacke.h>
#include <morse.h>

/* Large enough for the threaded path. */
enum { n = 700 };

static double a[n * n];
static double factors[n * n];

static int has_version(const char* expected)
{
    int major = -1;
    int minor = -1;
    int patch = -1;
    char version[64];
    const int status = MORSE_Version(&major, &minor, &patch);
    snprintf(version, sizeof version, "%d.%d.%d", major, minor, patch);
    return status == MORSE_SUCCESS && strcmp(version, expected) == 0 &&
           MORSE_Version(NULL, NULL, NULL) == MORSE_SUCCESS;
}

static int description_fits_its_buffer(void)
{
    char text[] = "************";
    const size_t length = MORSE_Describe(text, 8);
    return length > 8 && length == MORSE_Describe(NULL, 0) && strcmp(text, "version") == 0 && text[8] == '*';
}

static int solves(void)
{
    double b[n];
    double x[n];
    lapack_int ipiv[n];
    lapack_int seed[] = {1, 2, 3, 5};
    LAPACKE_dlarnv(2, seed, n * n, a);
    LAPACKE_dlarnv(2, seed, n, b);
    cblas_dcopy(n * n, a, 1, factors, 1);
    cblas_dcopy(n, b, 1, x, 1);

    const lapack_int info = LAPACKE_dgesv(LAPACK_COL_MAJOR, n, 1, factors, n, ipiv, x, n);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, -1, a, n, x, 1, 1, b, 1);
    const double scale = LAPACKE_dlange(LAPACK_COL_MAJOR, '1', n, n, a, n) * cblas_dasum(n, x, 1);
    return info == 0 && cblas_dasum(n, b, 1) < n * LAPACKE_dlamch('E') * scale;
}

static int failed(int passed, const char* what)
{
    printf("%s: %s\n", what, passed ? "passed" : "FAILED");
    return !passed;
}

int main(int argc, char** argv)
{
    const int failures = failed(argc == 2 && has_version(argv[1]), "version") +
                         failed(description_fits_its_buffer(), "description") + failed(solves(), "solve");
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
