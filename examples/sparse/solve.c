#include <morse_sparse.h>
#include <stdio.h>

int main(void)
{
    const int32_t starts[] = {0, 2, 5, 7};
    const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2};
    const double values[] = {4, -1, -1, 4, -1, -1, 4};
    double x[] = {2, 4, 10}; /* b, and then the solution */
    morse_sparse_matrix* A;
    int failed = morse_sparse_dcsr(&A, 3, 3, starts, columns, values, 0) ||
                 morse_sparse_dsolve(A, NULL, 1, x, 3, x, 3, NULL);
    failed ? puts(morse_sparse_message()) : printf("x = %g %g %g\n", x[0], x[1], x[2]);
    morse_sparse_destroy(A);
    return failed;
}
