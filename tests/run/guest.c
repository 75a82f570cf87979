/* A program, or a plug-in, that calls BLAS and LAPACK with integers of type INTEGER. It prints what it gets.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

void cblas_dgemm(int, int, int, INTEGER, INTEGER, INTEGER, double, const double*, INTEGER, const double*,
                 INTEGER, double, double*, INTEGER);
void dgesv_(const INTEGER*, const INTEGER*, double*, const INTEGER*, INTEGER*, double*, const INTEGER*,
            INTEGER*);
void dgeql2_(const INTEGER*, const INTEGER*, double*, const INTEGER*, double*, double*, INTEGER*);
void dlarnv_(const INTEGER*, INTEGER*, const INTEGER*, double*);
void dtrsm_(const char*, const char*, const char*, const char*, const INTEGER*, const INTEGER*, const double*,
            const double*, const INTEGER*, double*, const INTEGER*);
INTEGER LAPACKE_dlaset(int, char, INTEGER, INTEGER, double, double, double*, INTEGER);

/* With the wrong width, the pivots and info come out wrong. */
void solve(void)
{
    const INTEGER two = 2;
    const INTEGER one = 1;
    double A[] = {1, 4, 2, 4};
    double b[] = {5, 12};
    INTEGER ipiv[] = {-1, -1};
    INTEGER info = -1;
    dgesv_(&two, &one, A, &two, ipiv, b, &two, &info);
    printf("x=%g,%g ipiv=%lld,%lld info=%lld\n", b[0], b[1], (long long)ipiv[0], (long long)ipiv[1],
           (long long)info);
}

static void* multiply(void* result)
{
    enum { M = 30, N = 20, K = 10 };
    double A[M * K];
    double B[N * K];
    double C[M * N];
    LAPACKE_dlaset(102, 'A', M, K, 2, 2, A, M);
    LAPACKE_dlaset(102, 'A', N, K, 3, 3, B, N);
    for (int i = 0; i < 100; ++i) {
        cblas_dgemm(102, 111, 112, M, N, K, 0.5, A, M, B, N, 0, C, M);
    }
    *(double*)result = C[M * N - 1];
    return NULL;
}

/* 100 products on each of three threads, and in a child that runs no exit handler. */
static void multiply_everywhere(void)
{
    pthread_t threads[3];
    double results[3];
    for (int i = 0; i < 3; ++i) {
        pthread_create(&threads[i], NULL, multiply, &results[i]);
    }
    for (int i = 0; i < 3; ++i) {
        pthread_join(threads[i], NULL);
    }
    if (fork() == 0) {
        multiply(results);
        _exit(0);
    }
    wait(NULL);
    printf("%g %g %g\n", results[0], results[1], results[2]);
}

static void call_others(void)
{
    const INTEGER one = 1;
    const INTEGER three = 3;
    const double half = 0.5;
    INTEGER seed[] = {1, 2, 3, 5};
    double x[3];
    dlarnv_(&one, seed, &three, x);
    dtrsm_("r", "L", "N", "U", &three, &one, &half, &half, &one, x, &three);
}

static jmp_buf way_out;

void xerbla_(const char* name, const INTEGER* position, size_t length)
{
    printf("handler: %.*s %lld\n", (int)length, name, (long long)*position);
    longjmp(way_out, 1);
}

/* One routine is MORSE's, and one the reference's. */
static void make_mistakes(void)
{
    static const INTEGER negative = -1;
    static double x;
    static INTEGER word;
    if (setjmp(way_out) == 0) {
        dgesv_(&negative, &negative, &x, &negative, &word, &x, &negative, &word);
    }
    if (setjmp(way_out) == 0) {
        word = 0;
        dgeql2_(&word, &negative, &x, &negative, &x, &x, &word);
    }
}

/* Its stack ends at a page that faults. */
static void solve_in_coroutine(void)
{
    enum { Size = 1 << 20 };
    char* stack = mmap(NULL, 2 * (size_t)Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, Size, PROT_READ | PROT_WRITE);
    ucontext_t back;
    ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = Size};
    coroutine.uc_link = &back;
    makecontext(&coroutine, solve, 0);
    swapcontext(&back, &coroutine);
}

/* Each argument is a function above, or a plug-in whose `solve` is called. */
int main(int argc, char** argv)
{
    for (int i = 1; i < argc; ++i) {
        void (*function)(void) = strcmp(argv[i], "solve") == 0       ? solve
                                 : strcmp(argv[i], "multiply") == 0  ? multiply_everywhere
                                 : strcmp(argv[i], "others") == 0    ? call_others
                                 : strcmp(argv[i], "mistakes") == 0  ? make_mistakes
                                 : strcmp(argv[i], "coroutine") == 0 ? solve_in_coroutine
                                                                     : NULL;
        if (function == NULL) {
            *(void**)&function = dlsym(dlopen(argv[i], RTLD_NOW), "solve");
        }
        function();
    }
}
