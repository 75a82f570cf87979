// Times an iteration of our sparse solvers against the same method made of separate cuSPARSE and cuBLAS
// calls, both with Jacobi's preconditioner, on diffusion in a cube. Usage: morse_gpu_sparse_race SIDE...
#include <chrono>
#include <cstdio>
#include <cusparse.h>
#include <morse_sparse.h>

#include "peers.hpp"

namespace morse::bench {
namespace {

struct Cube {
    explicit Cube(int side) : n(side * side * side)
    {
        for (int i = 0; i < n; ++i) {
            const double diagonal = 6 + 1e-4 * (i % 17);
            for (const int step : {-side * side, -side, -1, 0, 1, side, side * side}) {
                const int place = step == 0 ? 0 : i / std::abs(step) % side + (step < 0 ? -1 : 1);
                if (place >= 0 && place < side) {
                    columns.push_back(i + step);
                    values.push_back(step == 0 ? diagonal : -1);
                }
            }
            starts.push_back(static_cast<int>(columns.size()));
            inverse_diagonal.push_back(1 / diagonal);
            b.push_back(1 + std::sin(i));
        }
    }

    int n;
    std::vector<int> starts = {0};
    std::vector<int> columns;
    std::vector<double> values;
    std::vector<double> inverse_diagonal;
    std::vector<double> b;
};

template <class X>
X* send(DeviceArray& memory, const std::vector<X>& host)
{
    return static_cast<X*>(memory.from(host.data(), host.size() * sizeof(X)));
}

/// The textbook methods, a library call to a step. They test each iteration's residual, as ours do.
class Separate {
public:
    explicit Separate(const Cube& cube)
        : n_(cube.n), b(send(memory_[0], cube.b)), d_(send(memory_[1], cube.inverse_diagonal))
    {
        DeviceArray* next = memory_ + 2;
        for (double** vector : {&x, &r_, &p_, &v_, &z_, &t_}) {
            *vector = send(*next++, cube.b);
        }
        check(cublasCreate(&blas_));
        check(cusparseCreate(&sparse_));
        check(cusparseCreateCsr(&A_, n_, n_, std::ssize(cube.values), send(next[0], cube.starts),
                                send(next[1], cube.columns), send(next[2], cube.values), CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        check(cusparseCreateDnVec(&from_, n_, p_, CUDA_R_64F));
        check(cusparseCreateDnVec(&to_, n_, v_, CUDA_R_64F));
        std::size_t bytes = 0;
        product_call(cusparseSpMV_bufferSize, &bytes);
        work_ = next[3].with(bytes);
#if CUDART_VERSION >= 12040
        product_call(cusparseSpMV_preprocess, work_);
#endif
    }

    /// These return the iterations that they took.
    int cg(double target)
    {
        start();
        precondition(r_, p_);
        double rho = dot(r_, p_);
        for (int iteration = 1;; ++iteration) {
            multiply(p_, v_);
            const double alpha = rho / dot(p_, v_);
            axpy(alpha, p_, x);
            axpy(-alpha, v_, r_);
            if (is_done(iteration, target)) {
                return iteration;
            }
            precondition(r_, z_);
            const double last = std::exchange(rho, dot(r_, z_));
            scale(rho / last, p_);
            axpy(1, z_, p_);
        }
    }

    int bicgstab(double target)
    {
        start();
        check(cublasDcopy(blas_, n_, r_, 1, p_, 1));
        double rho = dot(b, r_);
        for (int iteration = 1;; ++iteration) {
            precondition(p_, z_);
            multiply(z_, v_);
            const double alpha = rho / dot(b, v_);
            axpy(alpha, z_, x);
            axpy(-alpha, v_, r_);
            precondition(r_, z_);
            multiply(z_, t_);
            const double omega = dot(t_, r_) / dot(t_, t_);
            axpy(omega, z_, x);
            axpy(-omega, t_, r_);
            if (is_done(iteration, target)) {
                return iteration;
            }
            const double last = std::exchange(rho, dot(b, r_));
            axpy(-omega, v_, p_);
            scale(rho / last * alpha / omega, p_);
            axpy(1, r_, p_);
        }
    }

    double norm(const double* y)
    {
        double result = 0;
        check(cublasDnrm2(blas_, n_, y, 1, &result));
        return result;
    }

    double residual()
    {
        multiply(x, r_);
        axpy(-1, b, r_);
        return norm(r_) / norm(b);
    }

private:
    template <class Routine, class Last>
    void product_call(Routine routine, Last last)
    {
        constexpr double one = 1;
        constexpr double zero = 0;
        check(routine(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, A_, from_, &zero, to_, CUDA_R_64F,
                      CUSPARSE_SPMV_ALG_DEFAULT, last));
    }

    void start()
    {
        check(cudaMemset(x, 0, sizeof(double) * n_));
        check(cublasDcopy(blas_, n_, b, 1, r_, 1));
    }
    bool is_done(int iteration, double target)
    {
        return norm(r_) <= target || iteration == 10000;
    }
    void multiply(double* y, double* Ay)
    {
        check(cusparseDnVecSetValues(from_, y));
        check(cusparseDnVecSetValues(to_, Ay));
        product_call(cusparseSpMV, work_);
    }
    void precondition(const double* y, double* My)
    {
        check(cublasDdgmm(blas_, CUBLAS_SIDE_LEFT, n_, 1, y, n_, d_, 1, My, n_));
    }
    void axpy(double alpha, const double* y, double* sum)
    {
        check(cublasDaxpy(blas_, n_, &alpha, y, 1, sum, 1));
    }
    void scale(double alpha, double* y)
    {
        check(cublasDscal(blas_, n_, &alpha, y, 1));
    }
    double dot(const double* y, const double* z)
    {
        double result = 0;
        check(cublasDdot(blas_, n_, y, 1, z, 1, &result));
        return result;
    }

    int n_;
    DeviceArray memory_[12];

public:
    const double* b;
    double* x = nullptr;

private:
    const double* d_;
    double* r_ = nullptr;
    double* p_ = nullptr;
    double* v_ = nullptr;
    double* z_ = nullptr;
    double* t_ = nullptr;
    void* work_ = nullptr;
    cublasHandle_t blas_ = nullptr;
    cusparseHandle_t sparse_ = nullptr;
    cusparseSpMatDescr_t A_ = nullptr;
    cusparseDnVecDescr_t from_ = nullptr;
    cusparseDnVecDescr_t to_ = nullptr;
};

/// The least microseconds for an iteration, in four solves. The first also sets up.
template <class Solve>
double time_iteration(Separate& checker, const Solve& solve)
{
    double best = HUGE_VAL;
    for (int repeat = 0; repeat < 4; ++repeat) {
        check(cudaMemset(checker.x, 0xff, sizeof(double)));
        check(cudaDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        const double iterations = solve();
        const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
        best = std::min(best, spent.count() / iterations);
        if (!std::isless(checker.residual(), 2e-8)) {
            throw std::runtime_error("a residual is too large");
        }
    }
    return best;
}

void race(int side)
{
    const Cube cube(side);
    Separate separate(cube);
    const double target = 1e-8 * separate.norm(separate.b);
    morse_sparse_matrix* A = nullptr;
    morse_sparse_dcsr(&A, cube.n, cube.n, cube.starts.data(), cube.columns.data(), cube.values.data(), 0);
    morse_sparse_options options{};
    options.precond = MORSE_SPARSE_PRECOND_JACOBI;
    options.device = MORSE_SPARSE_GPU;
    for (const int method : {MORSE_SPARSE_CG, MORSE_SPARSE_BICGSTAB}) {
        options.method = method;
        const double ours = time_iteration(separate, [&] {
            morse_sparse_result result{};
            if (morse_sparse_dsolve(A, &options, 1, separate.b, cube.n, separate.x, cube.n, &result) != 0) {
                throw std::runtime_error(morse_sparse_message());
            }
            return result.iterations;
        });
        const double theirs = time_iteration(separate, [&] {
            return method == MORSE_SPARSE_CG ? separate.cg(target) : separate.bicgstab(target);
        });
        std::printf("%-9s %9d %10.1f %10.1f %6.2f\n", morse_sparse_method_name(method), cube.n, ours, theirs,
                    theirs / ours);
    }
    morse_sparse_destroy(A);
}

} // namespace
} // namespace morse::bench

int main(int argc, char** argv)
{
    std::puts("method     unknowns  ours (us)   separate  ratio");
    try {
        for (int i = 1; i < argc; ++i) {
            morse::bench::race(std::clamp(static_cast<int>(std::strtol(argv[i], nullptr, 10)), 2, 600));
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
