// The reduction in one stage: fused while the matrix stays in cache, and by panels until then.
#include <utility>

#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/family.hpp"
#include "kernels/fused_reduction.hpp"
#include "lapack/householder.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"
#include "spectral/symmetric/reduction.hpp"

namespace morse::spectral {
namespace {

constexpr Index widest_panel = 32;

template <class T>
const kernels::FusedKernels<T>& fused_kernels()
{
    return kernels::family<kernels::FusedKernels<T>>();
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
    for (Index least = 1500; pieces < kernels::most_fused_pieces && pass_time<T>(m) > least; least *= 6) {
        pieces *= 2;
    }
    return pieces;
}

template <class R>
struct Largest {
    R size;
    Largest operator+(const Largest& other) const { return {std::max(size, other.size)}; }
};

/// Each sharer copies and scales the pieces that it will work on. Returns nothing if they are not finite.
template <class T>
std::optional<ExactScale> load(const kernels::FusedReduction<T>& job, const runtime::Crew& crew, int sharers)
{
    const auto& kernel = fused_kernels<T>();
    const Largest<Real<T>> largest = crew.sum(sharers, [&, sharers](int sharer) {
        Largest<Real<T>> mine{0};
        for (Index piece = sharer; piece < job.pieces; piece += sharers) {
            mine.size = std::max(mine.size, kernel.load(job, piece));
        }
        return mine;
    });
    if (!std::isfinite(largest.size)) {
        return std::nullopt;
    }
    const ExactScale scale(largest.size, reduction_exponent<T>);
    crew.sum(sharers, [&, sharers](int sharer) {
        for (Index piece = sharer; piece < job.pieces; piece += sharers) {
            kernel.scale(job, piece, static_cast<Real<T>>(scale.root()));
        }
        return 0;
    });
    return scale;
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
    // About twice the last cache. Up to there, a fused pass moves less to and from memory than a product
    // would.
    const auto bytes = static_cast<double>(48 * settings().l2_cache);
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
    using Fused = kernels::FusedReduction<T>;
    const auto fused_size = [](Index m) {
        const Index pieces = pieces_for<T>(m);
        const Index padded = round_up(m, 16);
        return Fused::vector_count(pieces) * Fused::vector_size(padded, pieces) +
               pieces * Fused::piece_size(padded, pieces);
    };
    return is_cached(n) ? fused_size(n)
                        : std::max(fused_size(largest_cached_order<T>()), round_up(n, 16) * widest_panel);
}

template <class T>
std::optional<ExactScale> OneStage<T>::reduce_fused(T* memory, bool must_finish) const
{
    const auto& kernel = fused_kernels<T>();
    const Index n = A.rows;
    const kernels::FusedReduction<T> job{
        A, d, e, tau, (n + kernel.lanes - 1) & -kernel.lanes, pieces_for<T>(n), memory};
    const int threads =
        job.pieces == 1 ? 1 : runtime::threads_for(static_cast<double>(n * pass_time<T>(n)) / 8);
    const double distance = threads == 1 ? 1 : runtime::Crew::distance();
    const auto sharers_for = [&](Index m, int most) {
        auto sharers = std::bit_floor(static_cast<unsigned>(std::min<Index>(most, pieces_for<T>(m))));
        // Sharing costs a message and the journey of a few vectors.
        const double cost = distance * (500 + static_cast<double>(m * sizeof(T)) / 8);
        while (sharers > 1 && static_cast<double>(pass_time<T>(m)) < cost * sharers) {
            sharers /= 2;
        }
        return static_cast<int>(sharers);
    };
    std::optional<ExactScale> scale;
    Index k = 0;
    int sums = 1;
    runtime::Crew::run(sharers_for(n, threads), [&](const runtime::Crew& crew) {
        scale = load(job, crew, sharers_for(n, crew.size()));
        for (; (scale || must_finish) && pieces_for<T>(n - k) > 1; ++k) {
            const kernels::Sharing sharing{pieces_for<T>(n - k), sharers_for(n - k, crew.size())};
            crew.sum(static_cast<int>(sharing.sharers), [=, &job, step = kernel.step](int sharer) {
                step(job, k, sums, sharing, sharer);
                return 0;
            });
            sums = static_cast<int>(sharing.sharers);
        }
    });
    for (; (scale || must_finish) && k < n; ++k) {
        kernel.step(job, k, std::exchange(sums, 1), {1, 1}, 0);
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
std::optional<Index> sytrd(Uplo uplo, const Matrix<T>& A, Real<T>* d, Real<T>* e, T* tau)
{
    const Scratch<T> memory(OneStage<T>::size_for(A.rows));
    if (!memory) {
        return std::nullopt;
    }
    OneStage<T>(uplo, A, d, e, tau).reduce(memory.data());
    return 0;
}

template <class T>
std::optional<Index> orgtr(Uplo uplo, const Matrix<T>& A, const T* tau)
{
    const Index m = A.rows - 1;
    const Index size = Reflections<T>::size_for(m, m);
    const Scratch<T> memory(size + m);
    if (!memory) {
        return std::nullopt;
    }
    const Reflections<T> Q(one_stage_q<T>(uplo, A, tau, memory.data() + size), lapack::Form::Plain,
                           memory.data());
    blas::set_band(T(0), T(1), whole(A));
    return Q.apply_to_identity(one_stage_rows(uplo, A).col_range(uplo == Uplo::Lower ? 1 : 0, m));
}

template <class T>
Index ormtr(Uplo uplo, const Matrix<const T>& A, const T* tau, bool conjugates, lapack::Form form,
            const Matrix<T>& C)
{
    const Index m = A.rows - 1;
    if (C.cols > 2) {
        const Index size = Reflections<T>::size_for(m, m);
        if (const Scratch<T> memory(size + m); memory) {
            const lapack::Orthogonal<T> Q = one_stage_q(uplo, A, tau, memory.data() + size);
            return Reflections<T>(conjugates ? Q.conjugated() : Q, form, memory.data())
                .apply(one_stage_rows(uplo, C));
        }
    }
    for (Index j = 0; j < C.cols; ++j) {
        apply_to_column(uplo, A, tau, conjugates, form, C.col(j));
    }
    return 0;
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
