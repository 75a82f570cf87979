// The reduction in one stage: fused while the matrix stays in cache, and by panels until then.
#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/family.hpp"
#include "kernels/symmetric_reduction.hpp"
#include "lapack/householder.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"
#include "spectral/symmetric/reduction.hpp"

namespace morse::spectral {
namespace {

constexpr Index widest_panel = 32;
constexpr Index most_pieces = 16;

template <class T>
const kernels::SymmetricKernels<T>& symmetric_kernels()
{
    return kernels::family<kernels::SymmetricKernels<T>>();
}

/// The nanoseconds of a fused pass.
template <class T>
Index pass_time(Index m)
{
    return m * m * Index{sizeof(T)} * parts<T> / 200;
}

/// Each piece has its own sum, so their number follows from the order alone.
template <class T>
Index pieces_for(Index m)
{
    Index pieces = 1;
    for (Index least = 1200; pieces < most_pieces && pass_time<T>(m) > least; least *= 10) {
        pieces *= 2;
    }
    return pieces;
}

/// A view with positive strides. Reversing every operand changes no product.
template <class T>
Matrix<T> forward(bool is_reversed, const Matrix<T>& A)
{
    return is_reversed ? A.rows_reversed().cols_reversed() : A;
}

template <class T>
Vector<T> forward(bool is_reversed, const Vector<T>& x)
{
    return is_reversed ? x.reversed() : x;
}

/// Reduces the first columns of the trailing matrix, and updates the rest with all their reflections at once.
template <class T>
void reduce_panel(const OneStage<T>& job, Index first, Index count, T* memory)
{
    const Index m = job.A.rows - first;
    const Matrix<T> A = job.A.block(first, first, m, m);
    const bool is_reversed = A.row_stride < 0;
    const Uplo uplo = is_reversed ? Uplo::Upper : Uplo::Lower;
    const auto plain = [&](const auto& view) { return forward(is_reversed, view); };
    const Matrix<T> W = plain(column_major(memory, m, count, round_up(m, 16)));
    StackBuffer<T, widest_panel> buffer;
    for (Index j = 0; j < count; ++j) {
        const Vector<T> t = plain(Vector<T>{buffer.data(), j, 1});
        const Vector<T> v = plain(A.col(j).segment(j + 1, m - j - 1));
        const Vector<T> w = plain(W.col(j).segment(j + 1, m - j - 1));
        const auto update_column = [&](const Matrix<T>& X, const Matrix<T>& Y) {
            for (Index l = 0; l < j; ++l) {
                t[l] = conjugate(Y(j, l));
            }
            blas::gemv(T(-1), plain(X.block(j, 0, m - j, j)), plain(t), T(1),
                       plain(A.col(j).segment(j, m - j)));
        };
        const auto correct_product = [&](const Matrix<T>& X, const Matrix<T>& Y) {
            blas::gemv(T(1), plain(Y.block(j + 1, 0, v.size, j)).adjoint(), v, T(0), plain(t));
            blas::gemv(T(-1), plain(X.block(j + 1, 0, v.size, j)), plain(t), T(1), w);
        };
        A(j, j) = std::real(A(j, j));
        update_column(A, W);
        update_column(W, A);
        job.d[first + j] = std::real(A(j, j));
        const T tau = job.tau[first + j] =
            lapack::larfg(A(j + 1, j), plain(A.col(j).segment(j + 2, m - j - 2)));
        job.e[first + j] = std::real(A(j + 1, j));
        A(j + 1, j) = 1;

        blas::symv(Symmetry::Hermitian, uplo, T(1), plain(A.block(j + 1, j + 1, v.size, v.size)), v, T(0), w);
        correct_product(A, W);
        correct_product(W, A);
        blas::scal(tau, w);
        T along;
        blas::dotc<T>(w, v, along);
        blas::axpy<T>(tau * along * Real<T>(-0.5), v, w);
    }
    const Index rest = m - count;
    blas::syr2k(Symmetry::Hermitian, uplo, T(-1), plain(A.block(count, 0, rest, count)),
                plain(W.row_range(count, rest)), T(1), plain(A.block(count, count, rest, rest)));
}

/// With no memory. The conjugate of Q takes the conjugate of x to that of Q x.
template <class T>
void apply_to_column(Uplo uplo, const Matrix<const T>& A, const T* tau, bool conjugates, lapack::Form form,
                     const Vector<T>& x)
{
    const auto conjugate_x = [&] {
        for (Index i = 0; conjugates && i < x.size; ++i) {
            x[i] = conjugate(x[i]);
        }
    };
    const bool is_lower = uplo == Uplo::Lower;
    const bool is_adjoint = form == lapack::Form::Adjoint;
    conjugate_x();
    for (Index step = 0; step + 1 < x.size; ++step) {
        const Index j = is_adjoint == is_lower ? step : x.size - 2 - step;
        const Vector<const T> v =
            is_lower ? A.col(j).segment(j + 2, x.size - j - 2) : A.col(j + 1).segment(0, j);
        const Vector<T> rest = x.segment(is_lower ? j + 2 : 0, v.size);
        T& head = x[is_lower ? j + 1 : j];
        T along;
        blas::dotc<T>(v, rest, along);
        along = conjugate_if(is_adjoint, tau[j]) * (along + head);
        head -= along;
        blas::axpy<T>(-along, v, rest);
    }
    conjugate_x();
}

template <class T>
Index largest_cached_order()
{
    const Index forced = settings().tile_size;
    // Few processors have less of a last cache than this for each of a few cores.
    const auto bytes = static_cast<double>(24 * settings().l2_cache);
    return forced != 0 ? forced : static_cast<Index>(std::sqrt(2 * bytes / sizeof(T)));
}

} // namespace

template <class T>
OneStage<T>::OneStage(Uplo uplo, const Matrix<T>& stored, Real<T>* diagonal, Real<T>* off_diagonal,
                      T* scalars)
    : A(forward(uplo == Uplo::Upper, stored)),
      d(forward(uplo == Uplo::Upper, Vector<Real<T>>{diagonal, A.rows, 1})),
      e(forward(uplo == Uplo::Upper, Vector<Real<T>>{off_diagonal, A.rows - 1, 1})),
      tau(forward(uplo == Uplo::Upper, Vector<T>{scalars, A.rows - 1, 1}))
{
}

template <class T>
bool OneStage<T>::is_cached(Index n)
{
    return n <= largest_cached_order<T>();
}

template <class T>
Index OneStage<T>::size_for(Index n)
{
    const Index m = round_up(std::min(n, largest_cached_order<T>()), 16);
    return std::max(m * (m + 16) / 2 + (3 + pieces_for<T>(m)) * m,
                    m >= n && is_cached(n) ? 0 : round_up(n, 16) * widest_panel);
}

template <class T>
std::optional<ExactScale> OneStage<T>::reduce_fused(T* memory, bool must_finish) const
{
    const auto& kernel = symmetric_kernels<T>();
    const Index n = A.rows;
    const Index padded = (n + kernel.lanes - 1) & -kernel.lanes;
    const Index first_pieces = pieces_for<T>(n);
    const kernels::FusedReduction<T> job{A, d, e, tau, padded, memory, memory + (3 + first_pieces) * padded};
    const std::optional<ExactScale> scale = kernel.load(job);
    if (!scale && !must_finish) {
        return scale;
    }
    kernel.reflect(job, 0, 0);
    Index k = 0;
    if (first_pieces > 1) {
        const auto threads =
            std::min<Index>(first_pieces, runtime::threads_for(static_cast<double>(n * pass_time<T>(n)) / 8));
        runtime::Crew::run(static_cast<int>(threads), [&](const runtime::Crew& crew) {
            const double least_time = 1200 * runtime::Crew::distance();
            for (Index pieces = first_pieces; pieces > 1; ++k, pieces = pieces_for<T>(n - k)) {
                const bool is_shared = static_cast<double>(pass_time<T>(n - k)) > least_time;
                const auto sharers = static_cast<int>(is_shared ? std::min<Index>(pieces, crew.size()) : 1);
                crew.sum(sharers, [=, &job, pass = kernel.pass](int sharer) {
                    // Like each piece, the series of them turns back at every pass.
                    const Index count = ceil_div(pieces - sharer, sharers);
                    for (Index i = 0; i < count; ++i) {
                        pass(job, k, sharer + (k % 2 == 0 ? i : count - 1 - i) * sharers, pieces);
                    }
                    return 0;
                });
                kernel.reflect(job, k + 1, pieces);
            }
        });
    }
    for (; k + 1 < n; ++k) {
        kernel.pass(job, k, 0, 1);
        kernel.reflect(job, k + 1, 1);
    }
    return scale;
}

template <class T>
void OneStage<T>::reduce(T* memory) const
{
    const Index n = A.rows;
    const Index cached = largest_cached_order<T>();
    Index k = 0;
    while (n - k > cached) {
        const Index count = std::min({widest_panel, cached, n - k - 1});
        reduce_panel(*this, k, count, memory);
        k += count;
    }
    OneStage rest = *this;
    rest.A = A.block(k, k, n - k, n - k);
    rest.d = d.segment(k, n - k);
    rest.e = e.segment(k, n - k - 1);
    rest.tau = tau.segment(k, n - k - 1);
    const ExactScale scale = rest.reduce_fused(memory, true).value_or(ExactScale());
    for (Index j = 0; j < n; ++j) {
        A(j, j) = d[j] = j < k ? d[j] : scale.undo(d[j]);
        if (j + 1 < n) {
            A(j + 1, j) = e[j] = j < k ? e[j] : scale.undo(e[j]);
        }
    }
}

template <class T>
lapack::Orthogonal<T> one_stage_q(Uplo uplo, const Matrix<const T>& A, const T* tau, T* memory)
{
    const Index m = A.rows - 1;
    if (uplo == Uplo::Upper) {
        std::reverse_copy(tau, tau + m, memory);
    }
    return {forward(uplo == Uplo::Upper, A).block(1, 0, m, m), uplo == Uplo::Upper ? memory : tau};
}

template <class T>
bool sytrd(Uplo uplo, const Matrix<T>& A, Real<T>* d, Real<T>* e, T* tau)
{
    const Scratch<T> memory(OneStage<T>::size_for(A.rows));
    if (memory) {
        OneStage<T>(uplo, A, d, e, tau).reduce(memory.data());
    }
    return static_cast<bool>(memory);
}

template <class T>
bool orgtr(Uplo uplo, const Matrix<T>& A, const T* tau)
{
    const Index m = A.rows - 1;
    const Index size = Reflections<T>::size_for(m, m);
    const Scratch<T> memory(size + m);
    if (!memory) {
        return false;
    }
    const Reflections<T> Q(one_stage_q<T>(uplo, A, tau, memory.data() + size), lapack::Form::Plain,
                           memory.data());
    blas::set_band(T(0), T(1), whole(A));
    Q.apply_to_identity(one_stage_rows(uplo, A).col_range(uplo == Uplo::Lower ? 1 : 0, m));
    return true;
}

template <class T>
void ormtr(Uplo uplo, const Matrix<const T>& A, const T* tau, bool conjugates, lapack::Form form,
           const Matrix<T>& C)
{
    const Index m = A.rows - 1;
    if (C.cols > 2) {
        const Index size = Reflections<T>::size_for(m, m);
        if (const Scratch<T> memory(size + m); memory) {
            const lapack::Orthogonal<T> Q = one_stage_q(uplo, A, tau, memory.data() + size);
            Reflections<T>(conjugates ? Q.conjugated() : Q, form, memory.data())
                .apply(one_stage_rows(uplo, C));
            return;
        }
    }
    for (Index j = 0; j < C.cols; ++j) {
        apply_to_column(uplo, A, tau, conjugates, form, C.col(j));
    }
}

template struct OneStage<float>;
template struct OneStage<double>;
template struct OneStage<ComplexFloat>;
template struct OneStage<ComplexDouble>;
MORSE_FOR_ALL_SCALARS(one_stage_q);
MORSE_FOR_ALL_SCALARS(sytrd);
MORSE_FOR_ALL_SCALARS(orgtr);
MORSE_FOR_ALL_SCALARS(ormtr);

} // namespace morse::spectral
