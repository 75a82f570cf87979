// The Hermitian eigenproblem: reduce, solve the tridiagonal problem, and transform its vectors back.
#include "spectral/symmetric/eigen.hpp"

#include <cstring>
#include <utility>

#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "lapack/norms.hpp"
#include "spectral/symmetric/reduction.hpp"
#include "spectral/symmetric/tiny.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::spectral {
namespace {

using Status = EigenResult::Status;

/// The selected part of a tridiagonal matrix's spectrum, where that matrix is `scale` times the caller's.
template <class R>
class Part {
public:
    Part(const Tridiagonal<R>& A, const ExactScale& scale, const Selection& selection, double* memory)
        : A_(A), sturm_(A, memory), first_(selection.first), count_(selection.count)
    {
        if (selection.is_by_value) {
            first_ = sturm_.count_up_to(scale.apply<long double>(selection.low));
            count_ =
                std::max<Index>(0, sturm_.count_up_to(scale.apply<long double>(selection.high)) - first_);
        }
        const double resolution = sturm_.resolution(std::numeric_limits<R>::epsilon());
        const auto asked = scale.apply<long double>(selection.tolerance);
        // Sorting gives the eigenvalues of a diagonal matrix exactly.
        const bool is_diagonal = std::count(A.e, A.e + A.n - 1, R(0)) == A.n - 1;
        is_few_ = !is_diagonal && sturm_.suits(count_);
        is_strict_ = !is_diagonal && asked > 0 && asked < resolution;
        tolerance_ = is_strict_ ? static_cast<double>(asked) : resolution / 2;
    }

    Index count() const { return count_; }
    /// The columns of Q that solve() has written.
    Index used_columns() const { return used_columns_; }

    /// Leaves the eigenvalues at the start of d. Q has room for all the vectors, if Z gets only some.
    template <class T>
    Index solve(const Matrix<R>& Q, const Matrix<T>& Z, MergeRoom<R> room)
    {
        if (count_ == 0) {
            return 0;
        }
        R* const values = A_.e + A_.n;
        if (is_few_ || is_strict_) {
            sturm_.bisect(first_, count_, tolerance_, values);
        }
        Index info = 0;
        if (Z.data == nullptr) {
            info = is_few_ || is_strict_ ? 0 : sterf(A_);
        } else if (count_ == A_.n) {
            info = stedc(A_, Z, room);
        } else if (is_few_ && sturm_.find_vectors(Q.col_range(0, count_))) {
            used_columns_ = count_;
            for (Index j = 0; j < count_; ++j) {
                std::copy_n(&Q(0, j), A_.n, &Z(0, j));
            }
        } else {
            used_columns_ = A_.n;
            info = stedc_part(A_, Q, first_, Z.col_range(0, count_), room);
        }
        std::memmove(A_.d, is_few_ || is_strict_ ? values : A_.d + first_, count_ * sizeof(R));
        return info;
    }

private:
    Tridiagonal<R> A_;
    Sturm sturm_;
    Index first_;
    Index count_;
    bool is_few_;
    bool is_strict_;
    Index used_columns_ = 0;
    double tolerance_;
};

/// Two stages are faster beyond the cache, but double the work on each vector.
template <class T>
bool takes_two_stages(Index n, Index vectors)
{
    if (settings().tile_size != 0) {
        return n > 2 * settings().tile_size;
    }
    // Complex arithmetic hides more of the traffic of a single stage.
    const Index eighths = 5 * vectors > n ? 7 : (is_complex<T> ? 9 : 14);
    return n > 500 && !OneStage<T>::is_cached(n * eighths / 8);
}

template <class T>
class Solver {
public:
    using R = Real<T>;

    Solver(Uplo uplo, const Matrix<T>& A, const Selection& selection, R* w, const Matrix<T>& Z)
        : uplo_(uplo), A_(A), Z_(Z), selection_(selection), n_(A.rows), padded_(round_up(n_, 16)), w_(w),
          has_vectors_(Z.data != nullptr), is_whole_(!selection.is_by_value && selection.count == n_),
          has_two_stages_(
              takes_two_stages<T>(n_, has_vectors_ ? (selection.is_by_value ? n_ / 2 : selection.count) : 0))
    {
    }

    /// All the memory that cannot be done without is taken before anything changes.
    EigenResult solve(const Spare& spare)
    {
        const Index own_size = plan_memory(spare);
        const Index sturm_size =
            may_bisect() ? Sturm::size_for(padded_) * Index{sizeof(double)} / Index{sizeof(T)} : 0;
        const Scratch<T> memory(4 * padded_ + sturm_size + own_size);
        if (!memory) {
            return {std::isfinite(largest()) ? Status::Refused : Status::NotFinite};
        }
        e_ = reinterpret_cast<R*>(memory.data());
        tau_ = memory.data() + 2 * padded_;
        sturm_memory_ = reinterpret_cast<double*>(tau_ + 2 * padded_);
        T* next = tau_ + 2 * padded_ + sturm_size;
        for (Area* area : {&work_, &second_q_, &merges_}) {
            area->data = area->data != nullptr ? area->data : std::exchange(next, next + area->size);
        }

        if (!reduce(work_.data)) {
            return {Status::NotFinite};
        }
        // Only where the vectors replace A must its reflections be copied before those are found.
        std::optional<Reflections<T>> Q;
        if (replaces_a()) {
            Q.emplace(first_q(), lapack::Form::Plain, work_.data);
        }
        EigenResult result = solve_tridiagonal(reinterpret_cast<R*>(work_.data));
        if (has_vectors_ && !Q) {
            if (two_stage_ && square_size(used_columns_) > work_.size) {
                two_stage_->chase(second_q_.data, work_.data, nullptr, nullptr);
            }
            Q.emplace(first_q(), lapack::Form::Plain, work_.data);
        }
        if (Q && transform_back(*Q, Z_.col_range(0, result.count)) != 0) {
            result.status = Status::Failed;
        }
        return result;
    }

private:
    struct Area {
        Index size = 0;
        T* data = nullptr;
    };

    bool replaces_a() const { return Z_.data == A_.data; }

    /// The memory for so many of the tridiagonal matrix's vectors.
    Index square_size(Index columns) const { return padded_ * columns / parts<T>; }

    /// Where only some vectors are wanted, the work area holds a square for all. That may spill over the
    /// second Q, which is then found again. Returns the size of the areas that `spare` does not hold.
    Index plan_memory(Spare spare)
    {
        const Index m = n_ - (has_two_stages_ ? TwoStage<T>::band_width() : 1);
        second_q_.size = has_two_stages_ && has_vectors_ ? TwoStage<T>::second_q_size_for(n_) : 0;
        work_.size =
            round_up(std::max({has_two_stages_ ? TwoStage<T>::work_size_for(n_) : OneStage<T>::size_for(n_),
                               has_vectors_ ? Reflections<T>::size_for(m, m) : 0,
                               has_vectors_ && !is_whole_ ? square_size(n_) - second_q_.size : 0}),
                     16);
        merges_.size = has_vectors_ ? round_up(MergeRoom<R>::size_for(n_) / parts<T>, 16) : 0;
        Index size = work_.size + second_q_.size;
        if (replaces_a() && Spare::pays(static_cast<std::size_t>(size) * sizeof(T))) {
            for (Area* area : {&work_, &second_q_}) {
                area->data = spare.take<T>(area->size);
                size -= area->data != nullptr ? area->size : 0;
            }
        }
        return size + merges_.size;
    }

    bool may_bisect() const { return !is_whole_ || selection_.tolerance > 0; }

    R largest() const
    {
        return lapack::symmetric_norm<T>(lapack::Norm::Largest, Symmetry::Hermitian, uplo_, A_, nullptr);
    }

    /// Returns false if A is not finite.
    bool reduce(T* work)
    {
        const OneStage<T> one_stage(uplo_, A_, w_, e_, tau_);
        if (!has_two_stages_ && OneStage<T>::is_cached(n_)) {
            const std::optional<ExactScale> scale = one_stage.reduce_fused(work);
            scale_ = scale.value_or(scale_);
            return scale.has_value();
        }
        const R size = largest();
        if (!std::isfinite(size)) {
            return false;
        }
        for (Index j = 0; j < n_; ++j) {
            A_(j, j) = std::real(A_(j, j));
        }
        if (constexpr double limit = sizeof(R) == 4 ? 0x1p30 : 0x1p300; size > limit || size < 1 / limit) {
            scale_ = ExactScale(size, 0);
            for (int half = 0; half < 2; ++half) {
                blas::copy_band<T>(static_cast<R>(scale_.root()), trapezoid(A_, uplo_), A_);
            }
        }
        if (has_two_stages_) {
            two_stage_.emplace(uplo_ == Uplo::Lower ? A_ : A_.transposed(), tau_, work);
            two_stage_->chase(has_vectors_ ? second_q_.data : nullptr, work, w_, e_);
        } else {
            one_stage.reduce(work);
        }
        return true;
    }

    lapack::Orthogonal<T> first_q() const
    {
        if (!two_stage_) {
            return one_stage_q<T>(uplo_, A_, tau_, tau_ + padded_);
        }
        // The transposed view of an upper triangle is that of the conjugate.
        return uplo_ == Uplo::Lower ? two_stage_->first_q() : two_stage_->first_q().conjugated();
    }

    EigenResult solve_tridiagonal(R* square)
    {
        const Tridiagonal<R> tridiagonal{n_, w_, e_};
        const MergeRoom<R> room{reinterpret_cast<R*>(merges_.data), merges_.size * parts<T>};
        Index count = n_;
        Index info = 0;
        if (may_bisect()) {
            Part<R> part(tridiagonal, scale_, selection_, sturm_memory_);
            count = part.count();
            info = part.solve(column_major(square, n_, n_, padded_), Z_, room);
            used_columns_ = part.used_columns();
        } else if (has_vectors_) {
            info = stedc(tridiagonal, Z_, room);
        } else {
            info = sterf(tridiagonal);
        }
        std::transform(w_, w_ + count, w_, [&](R x) { return scale_.undo(x); });
        if (selection_.is_by_value) {
            // The counts decide what is inside, whichever way the values were rounded.
            const auto high = static_cast<R>(selection_.high);
            const auto low = static_cast<R>(selection_.low);
            std::transform(w_, w_ + count, w_,
                           [&](R x) { return x <= low ? std::nextafter(low, high) : std::min(x, high); });
        }
        return {info == 0 ? Status::Solved : Status::Failed, count};
    }

    Index transform_back(const Reflections<T>& Q, const Matrix<T>& Z) const
    {
        if (!two_stage_) {
            return Q.apply(one_stage_rows(uplo_, Z));
        }
        if (const auto& second = two_stage_->second_q()) {
            second->apply(Z);
        }
        if (is_complex<T> && uplo_ == Uplo::Upper) {
            blas::omatcopy(T(1), Z.conjugated(), Z);
        }
        const Index b = TwoStage<T>::band_width();
        return Q.apply(Z.row_range(b, n_ - b));
    }

    Uplo uplo_;
    Matrix<T> A_;
    Matrix<T> Z_;
    const Selection& selection_;
    Index n_;
    Index padded_;
    R* w_;
    bool has_vectors_;
    bool is_whole_;
    bool has_two_stages_;
    R* e_ = nullptr; ///< With room for n more numbers after its own.
    double* sturm_memory_ = nullptr;
    T* tau_ = nullptr; ///< With room for a reversed copy.
    Area work_;        ///< Of the reduction, and then the copy of its reflections.
    Area second_q_;
    Area merges_;            ///< Never in the caller's workspace, which may lack huge pages.
    Index used_columns_ = 0; ///< Of the square.
    ExactScale scale_;
    std::optional<TwoStage<T>> two_stage_;
};

} // namespace

template <class T>
EigenResult hermitian_eigen(Uplo uplo, const Matrix<T>& A, const Selection& selection, Real<T>* w,
                            const Matrix<T>& Z, const Spare& spare)
{
    const Index order = selection.is_by_value || selection.tolerance > 0 ? 0 : A.rows;
    const auto on_stack = [&](auto n) { return solve_tiny<n>(uplo, A, selection, w, Z); };
    if (with_constant_order<2, largest_unrolled<T>>(order, on_stack)) {
        return {Status::Solved, selection.count};
    }
    return Solver<T>(uplo, A, selection, w, Z).solve(spare);
}

MORSE_FOR_ALL_SCALARS(hermitian_eigen);

} // namespace morse::spectral
