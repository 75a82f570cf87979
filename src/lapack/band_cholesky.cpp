// pbtrf: in scalar registers, in a window that fits the cache, or by panels on level 3.
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_panel.hpp"
#include "lapack/factor.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

template <class T>
constexpr int widest_in_registers = is_complex<T> ? 4 : 6;
constexpr Index widest_in_window = 320;
constexpr Index panel_width = 64;

/// Left-looking from column j, so it can take over where another path stops, and needs no memory.
template <class T>
Index finish_by_columns(const Band<T>& band, Index j)
{
    const Matrix<T>& A = band.matrix;
    for (; j < A.rows; ++j) {
        const auto updated = [&](Index i, T sum) {
            for (Index k = std::max<Index>(0, i - band.below); k < j; ++k) {
                sum -= A(i, k) * conjugate(A(j, k));
            }
            return sum;
        };
        const Real<T> pivot = std::real(updated(j, std::real(A(j, j))));
        if (!std::isgreater(pivot, Real<T>(0))) {
            A(j, j) = pivot;
            return j + 1;
        }
        const Real<T> root = std::sqrt(pivot);
        A(j, j) = root;
        for (Index i = j + 1; i < std::min(A.rows, j + band.below + 1); ++i) {
            A(i, j) = updated(i, A(i, j)) / root;
        }
    }
    return 0;
}

/// As BandKernels::cholesky, and it leaves the last K columns too. Updates use the column before it is
/// scaled, which keeps the square root off the chain of pivots.
template <int K, class T>
Index factor_in_registers(const Matrix<T> A)
{
    T w[K + 1][K + 1];
    const auto admit_row = [&](int i, Index j) {
        MORSE_UNROLL
        for (int l = 0; l <= K; ++l) {
            if (l <= i) {
                w[i][l] = l < i ? A(j + i, j + l) : T(std::real(A(j + i, j + i)));
            }
        }
    };
    MORSE_UNROLL
    for (int i = 0; i < K; ++i) {
        admit_row(i, 0);
    }
    Index j = 0;
    for (; j + K < A.rows; ++j) {
        admit_row(K, j);
        const Real<T> pivot = std::real(w[0][0]);
        if (!has_safe_reciprocal(pivot) || pivot < 0) [[unlikely]] {
            break;
        }
        const Real<T> inverse = 1 / pivot;
        const Real<T> root = std::sqrt(pivot);
        const Real<T> scale = 1 / root;
        A(j, j) = root;
        T column[K + 1];
        MORSE_UNROLL
        for (int i = 1; i <= K; ++i) {
            column[i] = w[i][0];
            A(j + i, j) = column[i] * scale;
            const T multiplier = column[i] * inverse;
            MORSE_UNROLL
            for (int l = 1; l < i; ++l) {
                w[i - 1][l - 1] = w[i][l] - multiplier * conjugate(column[l]);
            }
            w[i - 1][i - 1] = std::real(w[i][i] - multiplier * conjugate(column[i]));
        }
    }
    return j;
}

template <class T>
Index factor_by_panels(const Band<T>& A, Index kd, T* memory)
{
    const Index n = A.matrix.rows;
    for (Index j = 0; j < n; j += panel_width) {
        const Index width = std::min(panel_width, n - j);
        const Index below = std::min(kd, n - j - width);
        const BandPanel<T> L(A, j, j, width + below, width, memory);
        const Index info = potrf(L.top());
        if (info == 0) {
            blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), L.top().conjugated(), L.rest().transposed());
            blas::syrk(Symmetry::Hermitian, Uplo::Lower, T(-1), L.rest(), T(1),
                       A.matrix.block(j + width, j + width, below, below));
        }
        L.copy_to(A);
        if (info != 0) {
            return j + info;
        }
    }
    return 0;
}

} // namespace

template <class T>
Index pbtrf(const Band<T>& A)
{
    const Index kd = std::min(A.below, A.matrix.rows - 1);
    if (kd <= 0) {
        return finish_by_columns(A, 0);
    }
    if (kd <= widest_in_registers<T>) {
        return finish_by_columns(A, tiny::with_constant<widest_in_registers<T>>(
                                        kd, [&]<int K>() { return factor_in_registers<K>(A.matrix); }));
    }
    if (kd <= widest_in_window && !exceeds_forced_tile(kd)) {
        const auto& window = *kernels::table<T>().band;
        const Scratch<T> memory(window.cholesky_memory(kd));
        return finish_by_columns(A,
                                 memory ? window.cholesky({A.matrix, kd, 0, A.by_rows}, memory.data()) : 0);
    }
    const Scratch<T> memory((panel_width + kd) * panel_width);
    return memory ? factor_by_panels(A, kd, memory.data()) : finish_by_columns(A, 0);
}

MORSE_FOR_ALL_SCALARS(pbtrf);

} // namespace morse::lapack
