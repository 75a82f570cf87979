// pbtrf: in a ring of a few packs, in a window that fits the cache, or by panels on level 3.
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_factor.hpp"
#include "lapack/band_panel.hpp"
#include "lapack/factor.hpp"

namespace morse::lapack {
namespace {

constexpr Index widest_in_window = 700;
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
Factored factor_definite_band(const Band<T>& A, const kernels::Sides<T>& sides)
{
    const Index kd = std::min(A.below, A.matrix.rows - 1);
    if (kd <= 0) {
        return {finish_by_columns(A, 0)};
    }
    if (kd > widest_in_window || exceeds_forced_tile(kd)) {
        const Scratch<T> memory((panel_width + kd) * panel_width);
        return {memory ? factor_by_panels(A, kd, memory.data()) : finish_by_columns(A, 0)};
    }
    const auto& kernels = *kernels::table<T>().band;
    const Band<T> trimmed{A.matrix, kd, 0, A.by_rows};
    if (kd <= kernels.widest_ring) {
        const Scratch<T> memory((kd + 1 + sides.given.cols) * kernels.ring_height(kd));
        const Index done = memory ? kernels.ring_cholesky(trimmed, sides, memory.data()) : 0;
        return {finish_by_columns(A, done), done == A.matrix.rows};
    }
    const Index done =
        with_threads_for_window<T>(A.matrix.rows, kd * kd / 2, 110, [&](const kernels::Sharing& sharing) {
            const Scratch<T> memory(kernels.cholesky_memory(kd, sharing.most_pieces));
            return memory ? kernels.cholesky(trimmed, sharing, memory.data()) : 0;
        });
    return {finish_by_columns(A, done)};
}

template <class T>
Index pbtrf(const Band<T>& A)
{
    return factor_definite_band(A, {}).info;
}

MORSE_FOR_ALL_SCALARS(factor_definite_band);
MORSE_FOR_ALL_SCALARS(pbtrf);

} // namespace morse::lapack
