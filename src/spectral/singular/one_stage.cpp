// Golub and Kahan's reduction, with one pass over the matrix for each pair of reflections.
//
// The right reflection is a multiple of the row that the left one leaves, but for its first element. So each
// column is added to the product with that row as soon as its own element of the row is known.
#include "spectral/singular/reduction.hpp"

#include <bit>

#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/bidiagonal.hpp"
#include "kernels/family.hpp"
#include "kernels/qr.hpp"
#include "lapack/householder.hpp"
#include "lapack/norms.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"
#include "tile/safe_range.hpp"

namespace morse::spectral {
namespace {

using kernels::moderate;

constexpr Index most_pieces = 32;
/// Nanoseconds of a step that repay a thread on a core nearby.
constexpr double least_share = 1800;

template <class T>
void prefetch(const T* array, Index first, Index end)
{
    for (Index i = first; i < end; i += 64 / sizeof(T)) {
        __builtin_prefetch(array + i);
    }
}

/// The steps of such a matrix are too short for vectors to pay.
template <class T>
bool is_tiny(Index m, Index n)
{
    return m * n <= (is_complex<T> ? 100 : 128);
}

/// Clears a column, transposes what is left, and so on.
template <class T>
void bidiagonalize_in_place(const Reduced<T>& result)
{
    Matrix<T> rest = result.X;
    const bool by_scalars = is_tiny<T>(rest.rows, rest.cols);
    for (Index step = 0; step < 2 * result.X.cols - 1; ++step) {
        T* const tau = (step % 2 == 0 ? result.tau_q : result.tau_p) + step / 2;
        *tau = reflect_by_scalars(rest.col(0));
        Real<T>* const diagonal = step % 2 == 0 ? result.d : result.e;
        diagonal[step / 2] = std::real(rest(0, 0));
        const lapack::Orthogonal<T> H{rest.col_range(0, 1), tau};
        const Matrix<T> others = rest.col_range(1, rest.cols - 1);
        by_scalars ? apply_by_scalars(H, lapack::Form::Adjoint, others)
                   : lapack::apply_one_by_one(H, lapack::Form::Adjoint, others);
        rest = others.transposed();
    }
}

/// Works on an aligned copy. While that is too large for the last cache, the pass only reads it, and the
/// updates of a panel of steps wait in L R^T. A pass multiplies a row by the rows below it. The copy is as
/// large as is safe, so that this does not underflow where the rows shrink.
template <class T>
class OneStage {
public:
    OneStage(Index m, Index n)
        : m_(m), n_(n), rows_(padded(m_, kernel_.lanes)), cols_(padded(n_, 4)), ld_(stride_for(m_)),
          ld_of_rows_(stride_for(n_)), panel_(is_blocked(0) ? (settings().tile_size != 0 ? 3 : 16) : 1),
          pieces_(pieces_at(0))
    {
    }

    Index size() const { return ld_ * (cols_ + pieces_) + (ld_ + ld_of_rows_ + 1) * (2 * panel_ + 1); }

    void run(const Reduced<T>& result, bool keeps_reflections, T* memory)
    {
        result_ = &result;
        keeps_reflections_ = keeps_reflections;
        lay_out(memory);
        squares_ = kernel_.take_column(step_, {});
        while (is_blocked(step_.k)) {
            reduce_panel();
        }
        std::fill_n(R_.data, 2 * ld_of_rows_, T(0));
        point_to_pair(0);
        step_.last_u = &L_(0, 2);
        run_on_crew([&](const runtime::Crew& crew) {
            while (step_.pieces > 1 && step_.k < n_) {
                take_step(crew, -1);
            }
        });
        runtime::Crew::run(1, [&](const runtime::Crew& alone) {
            while (step_.k < n_) {
                take_step(alone, -1);
            }
        });
    }

private:
    using R = Real<T>;
    using Pass = void (*)(const kernels::BidiagonalStep<T>&, Index);

    /// To a multiple of a power of two.
    static Index padded(Index count, Index unit) { return (count + unit - 1) & -unit; }

    /// Whole cache lines, and not so many that the columns of a group share their sets.
    Index stride_for(Index count) const
    {
        const Index unit = std::max<Index>(kernel_.lanes, 64 / sizeof(T));
        const Index length = padded(count, unit);
        return length * sizeof(T) % 2048 == 0 ? length + unit : length;
    }

    Index bytes_at(Index k) const { return (m_ - k) * (n_ - k) * Index{sizeof(T)}; }

    bool is_blocked(Index k) const
    {
        const Index forced = settings().tile_size;
        return forced != 0 ? n_ - k > forced + 3 : n_ - k > 128 && bytes_at(k) > 24 * settings().l2_cache;
    }

    /// Only the sizes decide this, since it orders a sum.
    Index pieces_at(Index k) const
    {
        const Index by_size = settings().tile_size != 0
                                  ? (n_ - k) / 16
                                  : std::min(bytes_at(k) * parts<T> >> 17,
                                             std::max<Index>((n_ - k) / 128, n_ - k >= 64 ? 2 : 1));
        return static_cast<Index>(
            std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(by_size, 1, most_pieces))));
    }

    /// In nanoseconds, on one core.
    double step_time() const { return static_cast<double>(bytes_at(step_.k) * parts<T>) / 90; }

    /// Each step sends a few vectors to every thread and back.
    int useful_threads() const
    {
        const double threads = std::min(step_time() / (least_share * distance_ * (1 + distance_) / 2),
                                        static_cast<double>(step_.pieces));
        return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(threads, 1.0))));
    }

    template <class Steps>
    void run_on_crew(const Steps& steps)
    {
        int threads = 1;
        if (step_.pieces > 1) {
            distance_ = runtime::Crew::distance();
            const double time = step_time() * static_cast<double>(n_ - step_.k) / 4;
            threads = std::min(useful_threads(), runtime::threads_for(time));
        }
        runtime::Crew::run(threads, steps);
    }

    void lay_out(T* start)
    {
        L_ = column_major(start + ld_ * cols_, rows_, 2 * panel_ + 1, ld_);
        T* const sums = L_.data + ld_ * L_.cols;
        R_ = column_major(sums + ld_ * pieces_, cols_, 2 * panel_ + 1, ld_of_rows_);
        weights_ = R_.data + ld_of_rows_ * R_.cols;
        const bool is_small = m_ <= 64;
        std::fill(is_small ? start : start + ld_ * n_, weights_, T(0));
        for (Index j = 0; !is_small && j < n_; ++j) {
            std::fill_n(start + j * ld_ + m_, rows_ - m_, T(0));
        }
        const R largest = result_->largest;
        const R factor = std::isnormal(largest) ? std::ldexp(moderate<T>, -std::ilogb(largest)) : 1;
        unit_ = 1 / factor;
        blas::omatcopy(T(factor), result_->X, column_major(start, m_, n_, ld_));
        step_ = {column_major(start, rows_, cols_, ld_),
                 0,
                 L_.data,
                 &L_(0, 2),
                 &L_(0, 1),
                 R_.data,
                 &R_(0, 1),
                 sums,
                 pieces_,
                 0};
    }

    void point_to_pair(Index pair)
    {
        step_.u = &L_(0, 2 * pair);
        step_.x = &L_(0, 2 * pair + 1);
        step_.y = &R_(0, 2 * pair);
        step_.v = &R_(0, 2 * pair + 1);
    }

    void reduce_panel()
    {
        run_on_crew([&](const runtime::Crew& crew) {
            for (Index pair = 0; pair < panel_; ++pair) {
                point_to_pair(pair);
                step_.last_u = step_.u + 2 * ld_;
                take_step(crew, 2 * pair);
            }
        });
        const Index k = step_.k;
        blas::gemm(T(-1), pending_left(2 * panel_, k), pending_right(2 * panel_, k + 1).transposed(), T(1),
                   below(step_.W, k).col_range(k + 1, n_ - k - 1));
        std::copy_n(step_.u, rows_, L_.data);
    }

    /// The rows from the start of the vector that holds number k.
    Matrix<T> below(const Matrix<T>& A, Index k) const
    {
        const Index top = k & -kernel_.lanes;
        return A.row_range(top, rows_ - top);
    }
    Matrix<T> pending_left(Index count, Index k) const { return below(L_, k).col_range(0, count); }
    Matrix<T> pending_right(Index count, Index j) const { return R_.block(j, 0, n_ - j, count); }

    /// Starts y and v as what the pending updates add to them.
    void prepare_pass(Index pending)
    {
        const Index k = step_.k;
        std::fill_n(step_.y, 2 * ld_of_rows_, T(0));
        const Vector<T> weights{weights_, pending, 1};
        blas::gemv(T(1), pending_left(pending, k).adjoint(), below(L_, k).col(pending), T(0), weights);
        std::transform(weights_, weights_ + pending, weights_, conjugate<T>);
        const Matrix<T> right = pending_right(pending, k + 1);
        blas::gemv(-step_.tau, right, weights, T(1), Vector<T>{step_.y + k + 1, right.rows, 1});
        blas::gemv(T(-1), right, L_.row(k).segment(0, pending), T(1),
                   Vector<T>{step_.v + k + 1, right.rows, 1});
    }

    /// Applies the pending updates to the sums, which are a product with v, and to the next column.
    void finish_pass(Index pending)
    {
        const Index next = step_.k + 1;
        const Matrix<T> left = pending_left(pending, next);
        const Vector<T> weights{weights_, pending, 1};
        blas::gemv(T(1), pending_right(pending, next).adjoint(), row_from(next), T(0), weights);
        std::transform(weights_, weights_ + pending, weights_, conjugate<T>);
        blas::gemv(T(-1), left, weights, T(1), below(column_major(step_.sums, rows_, 1, ld_), next).col(0));
        blas::gemv(T(-1), left, R_.row(next).segment(0, pending), T(1), below(step_.W, next).col(next));
    }

    Vector<T> row_from(Index j) const { return {step_.v + j, n_ - j, 1}; }

    void reflect_column()
    {
        const Index k = step_.k;
        const Vector<T> tail{step_.u + k + 1, m_ - k - 1, 1};
        kernels::Reflection<T> H{0, step_.u[k], 1};
        if (is_safe<T>(squares_)) {
            H = kernels::reflection_for(H.beta, squares_);
        } else if (tail.size > 0 || is_complex<T>) {
            H.tau = lapack::larfg(H.beta, tail);
        }
        kernel_.scale(step_.u, k, rows_, T(1), H.scale);
        result_->d[k] = std::real(H.beta) * unit_;
        result_->tau_q[k] = H.tau;
        step_.tau = conjugate(H.tau);
        if (keeps_reflections_) {
            blas::copy<T>(tail, result_->X.col(k).segment(k + 1, tail.size));
        }
    }

    /// Returns how to get the product of the matrix with the reflection.
    kernels::Combination<T> reflect_row(Index pending)
    {
        const Index lead = step_.k + 1;
        kernels::RowSums<T> sums{};
        kernel_.sum_row(step_, sums);
        auto& [squares, along_y] = sums;
        kernels::Reflection<T> H{0, step_.v[lead], 1};
        T of_column = 0;
        if (is_safe<T>(squares)) {
            H = kernels::reflection_for(H.beta, squares);
            of_column = -H.beta * conjugate(H.scale);
        } else if (lead + 1 < n_ || is_complex<T>) {
            // The products of so short a row may have underflowed.
            H.tau = lapack::larfg(H.beta, row_from(lead + 1));
            of_column = 1;
            along_y = multiply_again(H.tau != T(0));
        }
        if (pending > 0) {
            finish_pass(pending);
        }
        kernel_.scale(step_.v, lead, cols_, T(0), H.scale);
        result_->e[step_.k] = std::real(H.beta) * unit_;
        result_->tau_p[step_.k] = H.tau;
        if (keeps_reflections_) {
            blas::copy<T>(row_from(lead + 1), result_->X.row(step_.k).segment(lead + 1, n_ - lead - 1));
        }
        const T tau = conjugate(H.tau);
        return {tau * conjugate(H.scale), tau * of_column,
                -tau * (step_.y[lead] + conjugate(H.scale) * along_y)};
    }

    /// Makes the sums those of a v that is finished, without its leading 1. Returns y^T conj(v).
    T multiply_again(bool is_needed)
    {
        const Index first = step_.k + 2;
        const Vector<T> v = row_from(first);
        step_.v[first - 1] = 0;
        std::fill_n(step_.sums, step_.pieces * ld_, T(0));
        T along_y = 0;
        if (is_needed && v.size > 0) {
            const Vector<T> sums = below(column_major(step_.sums, rows_, 1, ld_), step_.k).col(0);
            blas::gemv(T(1), below(step_.W, step_.k).col_range(first, v.size).conjugated(), v, T(0), sums);
            std::transform(sums.data, sums.data + sums.size, sums.data, conjugate<T>);
            blas::dotc<T>(v, {step_.y + first, v.size, 1}, along_y);
        }
        return along_y;
    }

    static void pass_over(Pass pass, const kernels::BidiagonalStep<T>& step, Index first_piece, Index count)
    {
        for (Index i = 0; i < count; ++i) {
            pass(step, first_piece + (step.is_backward() ? count - 1 - i : i));
        }
    }

    /// Each thread asks for all that another has written at once, and not line by line as it gets there.
    void share_pass(const runtime::Crew& crew, int threads, Pass pass) const
    {
        crew.sum(threads, [pass, threads, step = step_](int thread) {
            const auto [first, count] = runtime::share(step.pieces, 1, threads, thread);
            if (thread > 0) {
                prefetch(step.u, step.k, step.W.rows);
                prefetch(step.x, step.k, step.W.rows);
                prefetch(step.y, step.start_of(first), step.start_of(first + count));
                prefetch(step.v, step.start_of(first), step.start_of(first + count));
            }
            pass_over(pass, step, first, count);
            return 0;
        });
        const Index own = step_.pieces / threads;
        prefetch(step_.v, step_.start_of(own), cols_);
        prefetch(step_.y, step_.start_of(own), cols_);
        for (Index piece = own; piece < step_.pieces; ++piece) {
            prefetch(step_.sums + piece * ld_, step_.k, rows_);
        }
    }

    /// `pending` counts the columns of L and R that W lacks, or is negative if the pass updates W.
    void take_step(const runtime::Crew& crew, Index pending)
    {
        reflect_column();
        if (step_.k + 1 == n_) {
            step_.k = n_;
            return;
        }
        if (pending >= 0) {
            prepare_pass(pending);
        }
        const auto pass = pending >= 0 ? kernel_.multiply : kernel_.update_and_multiply;
        if (const int threads = crew.size() == 1 ? 1 : std::min(crew.size(), useful_threads());
            threads == 1) {
            pass_over(pass, step_, 0, step_.pieces);
        } else {
            share_pass(crew, threads, pass);
        }
        const kernels::Combination<T> x = reflect_row(pending);
        ++step_.k;
        std::swap(step_.u, step_.last_u);
        squares_ = kernel_.take_column(step_, x);
        step_.pieces = step_.pieces == 1 ? 1 : pieces_at(step_.k);
    }

    const kernels::BidiagonalKernels<T>& kernel_ = kernels::family<kernels::BidiagonalKernels<T>>();
    const Reduced<T>* result_ = nullptr;
    bool keeps_reflections_ = true;
    Index m_;
    Index n_;
    Index rows_;
    Index cols_;
    Index ld_;
    Index ld_of_rows_;
    Index panel_;
    Index pieces_;
    Matrix<T> L_{}; ///< Columns u and x of each step in turn.
    Matrix<T> R_{}; ///< Columns y and v.
    T* weights_ = nullptr;
    kernels::BidiagonalStep<T> step_{};
    double distance_ = 1;
    R squares_ = 0; ///< Of u's tail.
    R unit_ = 1;    ///< What 1 in the copy stands for.
};

} // namespace

template <class T>
Real<T> largest_modulus(const Matrix<T>& A)
{
    return lapack::band_norm<T>(lapack::Norm::Largest, tile::as_stored(A), Diag::NonUnit, nullptr);
}

template <class T>
Real<T> normalize(const Matrix<T>& A, Real<T> largest)
{
    using R = Real<T>;
    if (!std::isfinite(largest) || largest == 0 || (largest >= R(0x1p-10) && largest <= moderate<T>)) {
        return 1;
    }
    const int exponent = std::ilogb(std::max(largest, std::numeric_limits<R>::min()));
    const R factor = std::ldexp(largest > 1 ? moderate<T> / 2 : 1, -exponent);
    blas::omatcopy(T(factor), A, A);
    return factor;
}

template <class T>
Index one_stage_size(Index m, Index n)
{
    return is_tiny<T>(m, n) ? 0 : OneStage<T>(m, n).size();
}

template <class T>
void bidiagonalize(const Reduced<T>& result, bool keeps_reflections, T* memory)
{
    if (memory == nullptr || is_tiny<T>(result.X.rows, result.X.cols)) {
        bidiagonalize_in_place(result);
    } else {
        OneStage<T>(result.X.rows, result.X.cols).run(result, keeps_reflections, memory);
    }
}

template <class T>
void gebrd(const Matrix<T>& A, Real<T>* d, Real<T>* e, T* tau_q, T* tau_p)
{
    const bool is_wide = A.rows < A.cols;
    const Matrix<T> X = is_wide ? A.transposed() : A;
    const Index n = X.cols;
    const Real<T> largest = largest_modulus(X);
    const Real<T> factor = normalize(X, largest);
    const Reduced<T> result{X, d, e, is_wide ? tau_p : tau_q, is_wide ? tau_q : tau_p, largest * factor};
    bidiagonalize(result, true, Scratch<T>(one_stage_size<T>(X.rows, n)).data());
    result.tau_p[n - 1] = 0;
    for (Index k = 0; k < n; ++k) {
        X(k, k) = d[k] /= factor;
        if (k + 1 < n) {
            X(k, k + 1) = e[k] /= factor;
        }
        tau_p[k] = conjugate(tau_p[k]);
    }
}

MORSE_FOR_ALL_SCALARS(largest_modulus);
MORSE_FOR_ALL_SCALARS(normalize);
MORSE_FOR_ALL_SCALARS(one_stage_size);
MORSE_FOR_ALL_SCALARS(bidiagonalize);
MORSE_FOR_ALL_SCALARS(gebrd);

} // namespace morse::spectral
