#include "lapack/unscaled_solve.hpp"

#include <cfenv>

#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "core/scratch.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {

template <class T>
bool solve_unless_large(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x)
{
    using Limits = std::numeric_limits<Real<T>>;
    const Scratch<T> memory(x.size);
    if (!memory) {
        return false;
    }
    const Vector<T> z{memory.data(), x.size, 1};
    blas::copy<T>(x, z);

    std::fenv_t given;
    std::feholdexcept(&given);
    blas::trsv<T>(uplo, diag, A, z);
    // An overflow on the way, or a zero on the diagonal, leaves an infinity or a NaN in z.
    const bool is_moderate = std::isless(blas::asum<T>(z), Limits::epsilon() / Limits::min());
    std::fesetenv(&given);

    if (is_moderate) {
        blas::copy<T>(z, x);
    }
    return is_moderate;
}

template <class T>
void off_diagonal_norms(Uplo uplo, const Matrix<const T>& A, Real<T>* norms)
{
    constexpr Index width = 64;
    const Index n = A.cols;
    const int threads = runtime::threads_for(blas::detail::streaming_time<T>(n * n / 2));
    runtime::parallel_for(ceil_div(n, width), threads, [&](Index block) {
        for (Index j = block * width; j < std::min(n, (block + 1) * width); ++j) {
            const Vector<const T> column = A.col(j);
            norms[j] =
                blas::asum(uplo == Uplo::Upper ? column.segment(0, j) : column.segment(j + 1, n - 1 - j));
        }
    });
}

MORSE_FOR_ALL_SCALARS(solve_unless_large);
MORSE_FOR_ALL_SCALARS(off_diagonal_norms);

} // namespace morse::lapack
