// The reduction in two stages: to a band by products, and from there by chasing bulges.
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "kernels/family.hpp"
#include "kernels/symmetric_reduction.hpp"
#include "spectral/chase.hpp"
#include "spectral/symmetric/reduction.hpp"

namespace morse::spectral {
namespace {

using kernels::widest_chase;

/// Elements above the diagonal, and in all, in a column of the chased band.
constexpr Index room_above = 16;
constexpr Index band_rows = room_above + 2 * widest_chase + 1;
/// A sweep's reflection in progress, and its tau.
constexpr Index sweep_state = widest_chase + 16;

Index band_size(Index n)
{
    return round_up((n + 2 * widest_chase) * band_rows, 16);
}

} // namespace

template <class T>
Index TwoStage<T>::band_width()
{
    return settings().tile_size != 0 ? std::min(settings().tile_size, widest_chase) : widest_chase;
}

template <class T>
Index TwoStage<T>::size_for(Index n, bool keeps_q)
{
    return round_up(n, 16) + (keeps_q ? ChasedReflections<T>::size_for(n, band_width()) : 0);
}

template <class T>
Index TwoStage<T>::work_size_for(Index n)
{
    const Index b = band_width();
    return std::max(lapack::Block<T>::size_for(n, b) + (4 * round_up(n, 16) + b) * b,
                    band_size(n) + n * sweep_state);
}

template <class T>
TwoStage<T>::TwoStage(const Matrix<T>& A, bool keeps_q, T* memory, T* work, Real<T>* d, Real<T>* e)
    : A_(A), b_(band_width()), tau_(memory)
{
    if (keeps_q) {
        chased_.emplace(A.rows, b_, memory + round_up(A.rows, 16));
    }
    reduce_to_band(work);
    chase(work, d, e);
}

template <class T>
lapack::Orthogonal<T> TwoStage<T>::first_q() const
{
    const Index m = A_.rows - b_;
    return {A_.block(b_, 0, m, m), tau_};
}

/// With X = A V F and W = X - V (F^H V^H X) / 2, a block of reflections takes A to A - V W^H - W V^H.
template <class T>
void TwoStage<T>::reduce_to_band(T* work) const
{
    const Index n = A_.rows;
    for (Index j = 0; j + b_ < n; j += b_) {
        const Index m = n - j - b_;
        const Index k = std::min(m, b_);
        const Matrix<T> panel = A_.block(j + b_, j, m, b_);
        const Matrix<T> rest = A_.block(j + b_, j + b_, m, m);
        const lapack::Block<T> block(m, k, work);
        if (k == b_) {
            block.factor(panel, tau_ + j);
            block.store(block.R, panel);
        } else {
            lapack::factor_one_by_one(panel, tau_ + j);
            block.gather({panel.col_range(0, k), tau_ + j});
        }
        const Index ld = round_up(m, 16);
        const Matrix<T> factors = column_major(work + lapack::Block<T>::size_for(n, b_), m, 4 * k, ld);
        const Matrix<T> V = factors.col_range(0, k);
        const Matrix<T> W = factors.col_range(k, k);
        const Matrix<T> VF = factors.col_range(3 * k, k);
        const Matrix<T> M = column_major(&factors(0, 4 * k), k, k, k);
        blas::omatcopy(T(1), block.V, V);
        blas::omatcopy(T(1), V, factors.col_range(2 * k, k));
        blas::gemm(T(1), V, block.F, T(0), VF);
        blas::symm(Symmetry::Hermitian, Uplo::Lower, T(1), rest, VF, T(0), W);
        blas::gemm(T(1), VF.adjoint(), W, T(0), M);
        blas::gemm(T(-0.5), V, M, T(1), W);
        blas::gemmt(Uplo::Lower, T(-1), factors.col_range(0, 2 * k), factors.col_range(k, 2 * k).adjoint(),
                    T(1), rest);
    }
}

template <class T>
void TwoStage<T>::chase(T* work, Real<T>* d, Real<T>* e) const
{
    const auto& kernel = kernels::family<kernels::SymmetricKernels<T>>();
    const Index n = A_.rows;
    const kernels::ChasedBand<T> band{work + room_above, band_rows - 1, b_};
    std::fill_n(work, band_size(n), T(0));
    Real<T> largest = 0;
    for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < std::min(n, j + b_ + 1); ++i) {
            band(i, j) = i == j ? std::real(A_(i, j)) : A_(i, j);
            largest = std::max(largest, abs1(band(i, j)));
        }
    }
    const ExactScale scale(largest, kernels::reduction_exponent<T>);
    const auto root = static_cast<Real<T>>(scale.root());
    std::transform(work, work + band_size(n), work, [=](T x) { return x * root * root; });

    T* const states = work + band_size(n);
    chase_bulges(n, b_, 35.0 * sizeof(T) * parts<T>, [&](Index sweep, Index step) {
        T* const v = states + sweep * sweep_state;
        T& tau = v[widest_chase];
        const Index j = sweep + 1 + step * b_;
        if (step == 0) {
            tau = kernel.annihilate(&band(j, sweep), b_, v);
        }
        if (chased_) {
            chased_->store(sweep, step, v, std::min(b_, n - j), tau);
        }
        tau = kernel.chase(band, j, v, tau);
    });
    for (Index j = 0; j < n; ++j) {
        d[j] = scale.undo(std::real(band(j, j)));
        e[j] = scale.undo(std::real(band(j + 1, j)));
    }
}

template class TwoStage<float>;
template class TwoStage<double>;
template class TwoStage<ComplexFloat>;
template class TwoStage<ComplexDouble>;

} // namespace morse::spectral
