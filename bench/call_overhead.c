/* Prints the time of the shortest BLAS call, to show what `morse run` adds. See docs/benchmarks.md. */
#include <stdio.h>
#include <time.h>

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);

static double nanoseconds(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return 1e9 * (double)(time.tv_sec % 1000000) + (double)time.tv_nsec;
}

int main(void)
{
    enum { Rounds = 20, Calls = 200000 };
    const int one = 1;
    const double x = 1;
    double best = 0;
    int right = 0;
    for (int round = 0; round < Rounds; ++round) {
        const double start = nanoseconds();
        for (int call = 0; call < Calls; ++call) {
            right += ddot_(&one, &x, &one, &x, &one) == 1;
        }
        const double time = nanoseconds() - start;
        best = round == 0 || time < best ? time : best;
    }
    printf("%.2f ns a call\n", best / Calls);
    return right == Rounds * Calls ? 0 : 1;
}
