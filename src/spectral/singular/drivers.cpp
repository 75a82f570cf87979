// Everything works on the tall view X of a matrix, as X = L S R^T. So L and R are U and VT^T, or the reverse.
#include "spectral/singular/drivers.hpp"

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "lapack/householder.hpp"
#include "runtime/threads.hpp"
#include "spectral/singular/reduction.hpp"
#include "tile/orthogonal.hpp"
#include "tile/safe_range.hpp"
#include "tile/tall_qr.hpp"

namespace morse::spectral {
namespace {

using lapack::Form;
using lapack::Orthogonal;
using tile::set_to_zero;

/// Hands out the parts of one allocation. A first round, without memory, adds up their sizes.
template <class T>
class Parts {
public:
    explicit Parts(T* memory) : memory_(memory) {}

    Index size() const { return std::max(size_, lent_); }

    /// Memory that the parts after it will use again.
    T* lend(Index count)
    {
        lent_ = size_ + count;
        return take(0);
    }

    template <class Element = T>
    Element* take(Index count)
    {
        T* const start = memory_ != nullptr ? memory_ + size_ : nullptr;
        size_ += round_up(ceil_div(count, sizeof(T) / sizeof(Element)), 16);
        return reinterpret_cast<Element*>(start);
    }

    template <class Element = T>
    Matrix<Element> matrix(Index rows, Index cols)
    {
        const Index ld = rows < 32 ? std::max<Index>(rows, 1) : round_up(rows, 16);
        return column_major(take<Element>(rows > 0 ? ld * cols : 0), rows, cols, ld);
    }

private:
    T* memory_;
    Index size_ = 0;
    Index lent_ = 0;
};

template <class T>
void scale(Real<T> factor, const Matrix<T>& A)
{
    if (factor != 1) {
        blas::omatcopy(T(factor), A, A);
    }
}

/// The place where the real vectors of the bidiagonal matrix begin: the corner of C, as it is stored.
template <class T>
Matrix<Real<T>> real_corner(const Matrix<T>& C, Index n)
{
    const Index ld = C.row_stride == 1 ? C.col_stride : C.row_stride;
    return column_major(reinterpret_cast<Real<T>*>(C.data), C.empty() ? 0 : n, n, ld * parts<T>);
}

/// Turns real_corner(C, n) into the corner of C.
template <class T>
void adopt_corner(const Matrix<T>& C, Index n)
{
    const Matrix<Real<T>> real = real_corner(C, n);
    const Matrix<T> stored = column_major(C.data, n, n, real.col_stride / parts<T>);
    if constexpr (is_complex<T>) {
        runtime::parallel_for(n, runtime::threads_for(4 * blas::pass_time(stored)), [&](Index j) {
            Real<T>* const column = &real(0, j);
            for (Index i = n - 1; i >= 0; --i) {
                column[2 * i] = column[i];
                column[2 * i + 1] = 0;
            }
        });
    }
    if (C.row_stride != 1) {
        blas::imatcopy(T(1), stored, stored.transposed());
    }
}

/// Whether the rows or the columns shrink. Then one stage keeps more digits of the small values than two.
template <class T>
bool is_graded(const Matrix<T>& X)
{
    const Real<T> last =
        std::min(largest_modulus(X.row_range(X.rows - 1, 1)), largest_modulus(X.col_range(X.cols - 1, 1)));
    return last < largest_modulus(X) / 1024;
}

/// Reduces each slice of a very tall X to a triangle, and moves those to the top, as often as that pays. The
/// rows of C undergo the same. Returns how many rows are left. Unlike QR, it passes over memory once.
template <class T>
Index shorten(const Matrix<T>& X, const Matrix<T>& C)
{
    const Index n = X.cols;
    const Index height = tile::slice_rows(X);
    if (height == 0) {
        return X.rows;
    }
    const Index slices = ceil_div(X.rows, height);
    const Index threads = std::min<Index>(runtime::threads_for(tile::block_time(X, n)), slices);
    const Index own_size = tile::slice_work_size<T>(height, n);
    if (const Scratch<T> memory(threads * own_size); memory) {
        runtime::parallel_for(threads, static_cast<int>(threads), [&](Index piece) {
            for (Index s = piece; s < slices; s += threads) {
                const auto [first, count] = runtime::share(X.rows, 1, slices, s);
                const lapack::Block<T> block(count, n, memory.data() + piece * own_size);
                T* const tau = block.V.data + lapack::Block<T>::size_for(count, n);
                block.factor(X.row_range(first, count), tau);
                blas::add_to(T(0), X.row_range(first, n), {},
                             [&](Index i, Index j) { return i <= j ? block.R(i, j) : T(0); });
                for (Index j = 0; j < C.cols; j += n) {
                    const Index some = std::min(n, C.cols - j);
                    lapack::larfb<T>({block.V, lapack::Direction::Forward}, Uplo::Lower, block.F.adjoint(),
                                     C.block(first, j, count, some), block.R.col_range(0, some));
                }
            }
        });
    } else {
        return X.rows;
    }
    for (Index s = 1; s < slices; ++s) {
        const Index first = runtime::share(X.rows, 1, slices, s).first;
        blas::omatcopy(T(1), X.row_range(first, n), X.row_range(s * n, n));
        for (Index j = 0; j < C.cols; ++j) {
            blas::swap(C.col(j).segment(first, n), C.col(j).segment(s * n, n));
        }
    }
    return shorten(X.row_range(0, slices * n), C);
}

/// X = Q0 Q B P^T, with the QR factorization and the second stage where they pay.
template <class T>
class Reduction {
public:
    using R = Real<T>;

    struct Needs {
        bool left_vectors; ///< Products with Q after run().
        bool right_vectors;
        bool has_room; ///< The reference's workspace holds several squares, so ours may too.
        Index width;
    };

    /// In a small matrix, the steps of a second factorization cost more than the rows that it saves.
    static bool factors_first(const Matrix<T>& X)
    {
        return X.rows >= 2 * X.cols && (X.rows > 400 || X.rows * X.cols > 12000 || settings().tile_size != 0);
    }
    static Index rows_reduced(const Matrix<T>& X) { return factors_first(X) ? X.cols : X.rows; }

    /// Parts that are taken after this must wait for run().
    Reduction(const Matrix<T>& X, R* d, const Needs& needs, Parts<T>& memory)
        : X_(X), n_(X.cols), needs_(needs), is_factored_(factors_first(X)),
          tau_(memory.take(3 * n_)), reduced_{X,       d,       memory.template take<R>(n_),
                                              nullptr, nullptr, needs.width}
    {
        if (is_factored_) {
            reduced_.X = needs.left_vectors ? memory.matrix(n_, n_) : X.row_range(0, n_);
        }
        if (needs.width > 1) {
            const Index size = ChasedReflections<T>::size_for(n_, needs.width);
            chased_memory_[0] = needs.left_vectors ? memory.take(size) : nullptr;
            chased_memory_[1] = needs.right_vectors ? memory.take(size) : nullptr;
        }
        const Index m = reduced_.X.rows;
        work_ =
            memory.lend(needs.width > 1 ? two_stage_size<T>(m, n_, needs.width) : one_stage_size<T>(m, n_));
    }

    /// On the way, `of_left` is multiplied by (Q0 Q)^H, and `of_right` by P^H. Both are column-major.
    void run(const char* routine, const Matrix<T>& of_left = {}, const Matrix<T>& of_right = {})
    {
        if (settings().verbose) {
            log_line("%c%s m=%td n=%td path=%s%s", precision_letter<T>, routine, X_.rows, n_,
                     is_factored_ ? "qr+" : "", needs_.width > 1 ? "two-stage" : "one-stage");
        }
        reduced_.tau_q = tau_ + n_;
        reduced_.tau_p = tau_ + 2 * n_;
        if (is_factored_) {
            factor(routine, of_left);
        }
        if (needs_.width == 1) {
            bidiagonalize(reduced_, needs_.left_vectors || needs_.right_vectors, work_);
        } else {
            reduce_to_band(reduced_, work_);
        }
        if (of_left.cols > 0) {
            apply(reduced_.Q(), Form::Adjoint, of_left.row_range(0, reduced_.X.rows));
        }
        if (of_right.cols > 0) {
            apply_P(Form::Adjoint, of_right);
        }
        if (needs_.width > 1) {
            ChaseOutput<T> outputs[2] = {{nullptr, of_left}, {nullptr, of_right}};
            for (int side = 0; side < 2; ++side) {
                if (chased_memory_[side] != nullptr) {
                    outputs[side].store = &chased_[side].emplace(n_, needs_.width, chased_memory_[side]);
                }
            }
            reduce_band(reduced_, outputs[0], outputs[1], work_);
        }
    }

    Bidiagonal<R> bidiagonal() const { return {n_, reduced_.d, reduced_.e}; }

    /// LAPACK's info, given that of the iteration: a GPU may have failed too.
    Index info(Index unconverged) const { return gpu_info_ != 0 ? gpu_info_ : unconverged; }

    /// C = Q0 Q C, where only the corner of n rows and `cols` columns is given. The identity surrounds it.
    void transform_left(const Matrix<T>& C, Index cols, T* memory) const
    {
        if (chased_[0]) {
            chased_[0]->apply(C.block(0, 0, n_, cols));
        }
        if (is_factored_) {
            apply(reduced_.Q(), Form::Plain, C.block(0, 0, n_, cols));
        }
        if (memory != nullptr) {
            expand_at_once(C, memory);
            return;
        }
        set_to_zero(C.block(n_, 0, C.rows - n_, cols));
        set_to_zero(C.col_range(cols, C.cols - cols));
        for (Index j = cols; j < C.cols; ++j) {
            C(j, j) = 1;
        }
        apply(is_factored_ ? Orthogonal<T>{X_, tau_} : reduced_.Q(), Form::Plain, C);
    }

    /// The memory with which transform_left() is faster, for singular vectors.
    Index expansion_size(Index cols) const
    {
        return is_factored_ && X_.rows >= 3 * n_ && X_.rows >= 200 && cols > 0 ? n_ * (n_ + cols) : 0;
    }

    /// C = P C.
    void transform_right(const Matrix<T>& C) const
    {
        if (chased_[1]) {
            chased_[1]->apply(C);
        }
        apply_P(Form::Plain, C);
    }

private:
    /// The faster way takes a copy of the reflections.
    void apply(const Orthogonal<T>& Q, Form form, const Matrix<T>& C) const
    {
        if (needs_.has_room || Q.V.cols <= 256) {
            apply_reflections(Q, form, C);
        } else {
            note(tile::ormqr(Q, form, C));
        }
    }

    void note(Index info) const { gpu_info_ = gpu_info_ != 0 ? gpu_info_ : info; }

    void factor(const char* routine, const Matrix<T>& C) const
    {
        const Matrix<T> X = X_.row_range(0, needs_.left_vectors ? X_.rows : shorten(X_, C));
        note(tile::geqrf(routine, X, tau_));
        if (C.cols > 0) {
            apply({X, tau_}, Form::Adjoint, C.row_range(0, X.rows));
        }
        const Matrix<T>& triangle = reduced_.X;
        if (triangle.data != X_.data) {
            blas::omatcopy(T(1), X_.row_range(0, n_), triangle);
        }
        const bool by_columns = triangle.row_stride == 1;
        for (Index j = 0; j < n_; ++j) {
            std::fill_n(by_columns ? &triangle(j, j) + 1 : &triangle(j, 0), by_columns ? n_ - j - 1 : j,
                        T(0));
        }
    }

    void apply_P(Form form, const Matrix<T>& C) const
    {
        if (const Orthogonal<T> P = reduced_.P(); P.V.cols > 0) {
            apply(P, form, C.row_range(needs_.width, P.V.rows));
        }
    }

    /// With Q0 = I - V F V^H as one block, the zeros below the corner cost nothing.
    void expand_at_once(const Matrix<T>& C, T* memory) const
    {
        const Index rest = X_.rows - n_;
        const Matrix<T> head = X_.row_range(0, n_);
        const Matrix<T> tail = X_.row_range(n_, rest);
        const Matrix<T> F = column_major(memory, n_, n_, n_);
        const Matrix<T> W = column_major(memory + n_ * n_, n_, C.cols, n_);
        lapack::larft<T>({X_, lapack::Direction::Forward}, tau_, F);
        blas::omatcopy(T(1), C.block(0, 0, n_, n_), W.col_range(0, n_));
        blas::trmm(Uplo::Upper, Diag::Unit, T(1), head.adjoint(), W.col_range(0, n_));
        blas::omatcopy(T(1), tail.row_range(0, C.cols - n_).adjoint(), W.col_range(n_, C.cols - n_));
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(-1), F, W);
        blas::gemm(T(1), tail, W, T(0), C.row_range(n_, rest));
        for (Index j = n_; j < C.cols; ++j) {
            C(j, j) += T(1);
        }
        blas::trmm(Uplo::Lower, Diag::Unit, T(1), head, W);
        for (Index j = 0; j < n_; ++j) {
            blas::axpy<T>(T(1), C.col(j).segment(0, n_), W.col(j));
        }
        blas::omatcopy(T(1), W, C.row_range(0, n_));
    }

    Matrix<T> X_;
    Index n_;
    Needs needs_;
    bool is_factored_;
    T* tau_;
    Reduced<T> reduced_;
    mutable Index gpu_info_ = 0;
    T* work_ = nullptr;
    T* chased_memory_[2] = {};
    std::optional<ChasedReflections<T>> chased_[2];
};

/// Runs a job on A, once it has its memory and A is known to be finite. The job's constructor takes the
/// parts.
template <class Job, class T, class... Arguments>
Outcome run_job(const Matrix<T>& A, const Arguments&... arguments)
{
    const Matrix<T> X = A.rows < A.cols ? A.transposed() : A;
    const Real<T> largest = largest_modulus(X);
    if (!std::isfinite(largest)) {
        return {std::isnan(largest) ? Ending::MetNan : Ending::MetInfinity};
    }
    Parts<T> sizes(nullptr);
    const Job trial(sizes, X, arguments...);
    const Scratch<T> memory(sizes.size());
    if (!memory) {
        return {Ending::NoMemory};
    }
    Parts<T> parts(memory.data());
    return Job(parts, X, arguments...).run(normalize(X, largest));
}

/// Singular vectors, which are built elsewhere if they are to replace the reflections that make them.
template <class T>
struct Vectors {
    Vectors(Parts<T>& memory, const Matrix<T>& X, const Matrix<T>& result)
        : home(result),
          C(result.data == X.data && !result.empty() ? memory.matrix(result.rows, result.cols) : result)
    {
    }

    void move_home() const
    {
        if (C.data != home.data) {
            blas::omatcopy(T(1), C, home);
        }
    }

    Matrix<T> home;
    Matrix<T> C;
};

template <class T>
class Decomposition {
public:
    using R = Real<T>;

    Decomposition(Parts<T>& memory, const Matrix<T>& X, R* S, R* e, const Matrix<T>& left,
                  const Matrix<T>& right, Accuracy accuracy)
        : n_(X.cols), e_(e), accuracy_(accuracy), reduction_(X, S, needs(X, left, right, accuracy), memory),
          left_(memory, X, left), right_(memory, X, right)
    {
        const Index size = reduction_.expansion_size(left.cols);
        expansion_ = size > 0 ? memory.take(size) : nullptr;
    }

    Outcome run(R factor)
    {
        reduction_.run(accuracy_ == Accuracy::Relative ? "gesvd" : "gesdd");
        const Bidiagonal<R> B = reduction_.bidiagonal();
        const Index unconverged =
            bidiagonal_svd<R>(B, {real_corner(left_.C, n_)}, {real_corner(right_.C, n_)}, accuracy_);
        for (Index i = 0; factor != 1 && i < n_; ++i) {
            B.d[i] /= factor;
        }
        for (Index i = 0; e_ != nullptr && i + 1 < n_; ++i) {
            e_[i] = unconverged > 0 ? B.e[i] / factor : 0;
        }
        if (!left_.C.empty()) {
            adopt_corner(left_.C, n_);
            reduction_.transform_left(left_.C, n_, expansion_);
        }
        if (!right_.C.empty()) {
            adopt_corner(right_.C, n_);
            reduction_.transform_right(right_.C);
        }
        left_.move_home();
        right_.move_home();
        return {Ending::Finished, reduction_.info(unconverged)};
    }

private:
    static typename Reduction<T>::Needs needs(const Matrix<T>& X, const Matrix<T>& left,
                                              const Matrix<T>& right, Accuracy accuracy)
    {
        const bool has_left = !left.empty();
        const bool has_right = !right.empty();
        const Index width = best_width<T>(Reduction<T>::rows_reduced(X), X.cols, has_left || has_right);
        // gesvd's workspace has no room for both a second stage and a copy of the vectors.
        const bool is_cramped = settings().tile_size == 0 &&
                                ((has_left && left.data == X.data) || (has_right && right.data == X.data));
        const bool is_ruled_out = width > 1 && accuracy == Accuracy::Relative && (is_cramped || is_graded(X));
        return {has_left, has_right, accuracy == Accuracy::Absolute, is_ruled_out ? 1 : width};
    }

    Index n_;
    R* e_;
    Accuracy accuracy_;
    Reduction<T> reduction_;
    Vectors<T> left_;
    Vectors<T> right_;
    T* expansion_;
};

/// A is N B F^T, with a near factor N and a far one F, where B is bidiagonal: lower if A is wide.
template <class T>
class LeastSquares {
public:
    using R = Real<T>;

    LeastSquares(Parts<T>& memory, const Matrix<T>& X, bool is_wide, const Matrix<T>& sides, R* S, R rcond,
                 Accuracy accuracy)
        : n_(X.cols), is_wide_(is_wide), sides_(sides), rcond_(rcond), accuracy_(accuracy),
          reduction_(X, S, needs(X, is_wide, sides.cols, accuracy), memory),
          far_(memory, X,
               accuracy == Accuracy::Absolute ? Matrix<T>{}
                                              : (is_wide ? X : X.row_range(0, n_).transposed())),
          V_(far_.C.empty() ? memory.template matrix<R>(n_, n_) : real_corner(far_.C, n_)),
          given_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          solved_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          copy_(memory.template take<R>(2 * n_))
    {
        const Index size = reduction_.expansion_size(is_wide ? far_.C.cols : 0);
        expansion_ = size > 0 ? memory.take(size) : nullptr;
    }

    Outcome run(R factor)
    {
        const Matrix<T> near = sides_.row_range(0, is_wide_ ? n_ : sides_.rows);
        const R sides_factor = near.empty() ? 1 : normalize(near, largest_modulus(near));
        reduction_.run(accuracy_ == Accuracy::Relative ? "gelss" : "gelsd", is_wide_ ? Matrix<T>{} : near,
                       is_wide_ ? near : Matrix<T>{});
        Bidiagonal<R> B = reduction_.bidiagonal();
        B.uplo = is_wide_ ? Uplo::Lower : Uplo::Upper;
        const Matrix<T> top = sides_.row_range(0, n_);
        blas::omatcopy(T(1), top.transposed(), as_elements(given_));
        Outcome outcome{Ending::Finished, 0, n_};
        if (accuracy_ == Accuracy::Relative || !solve_if_regular(B)) {
            outcome = solve_by_vectors(B);
        }
        // The solution is conj(F) y.
        blas::omatcopy(T(1), as_elements(solved_).adjoint(), top);
        const Matrix<T> solution = is_wide_ ? sides_ : top;
        if (!solution.empty()) {
            transform(solution, solution.cols, nullptr);
            if (is_complex<T>) {
                blas::omatcopy(T(1), solution.conjugated(), solution);
            }
            if (factor != sides_factor) {
                lapack::lascl(sides_factor, factor, whole(solution));
            }
            scale(1 / sides_factor, sides_.row_range(solution.rows, sides_.rows - solution.rows));
        }
        for (Index i = 0; factor != 1 && i < n_; ++i) {
            B.d[i] /= factor;
        }
        if (!far_.C.empty()) {
            adopt_corner(far_.C, n_);
            transform(far_.C, n_, expansion_);
            far_.move_home();
        }
        outcome.info = reduction_.info(outcome.info);
        return outcome;
    }

private:
    static typename Reduction<T>::Needs needs(const Matrix<T>& X, bool is_wide, Index count,
                                              Accuracy accuracy)
    {
        // The second stage's reflections reach the right-hand sides one by one.
        const bool is_light =
            accuracy == Accuracy::Absolute && (count <= X.cols / 32 || settings().tile_size != 0);
        return {is_wide, !is_wide, false,
                is_light ? best_width<T>(Reduction<T>::rows_reduced(X), X.cols, false) : 1};
    }

    /// Real transformations treat the two parts of a right-hand side as two of them.
    static Matrix<T> as_elements(const Matrix<R>& A)
    {
        return column_major(reinterpret_cast<T*>(A.data), A.rows / parts<T>, A.cols, A.col_stride / parts<T>);
    }

    void transform(const Matrix<T>& C, Index cols, T* memory) const
    {
        is_wide_ ? reduction_.transform_left(C, cols, memory) : reduction_.transform_right(C);
    }

    Index rank_of(const R* values) const
    {
        const R least = std::max(rcond_ * values[0], std::numeric_limits<R>::min());
        return std::count_if(values, values + n_, [least](R value) { return value > least; });
    }

    /// With full rank, substitution gives the solution, and no vector is needed.
    bool solve_if_regular(const Bidiagonal<R>& B) const
    {
        R* const values = copy_;
        std::copy_n(B.d, n_, values);
        std::copy_n(B.e, n_ - 1, values + n_);
        if (iterate_qr<R>({n_, values, values + n_}, {}) != 0 || rank_of(values) < n_) {
            return false;
        }
        for (Index step = 0; step < n_; ++step) {
            const Index j = is_wide_ ? step : n_ - 1 - step;
            const Index known = is_wide_ ? j - 1 : j + 1;
            for (Index i = 0; i < given_.rows; ++i) {
                const R beside = step > 0 ? B.e[std::min(j, known)] * solved_(i, known) : 0;
                solved_(i, j) = (given_(i, j) - beside) / B.d[j];
            }
        }
        std::copy_n(values, n_, B.d);
        return true;
    }

    Outcome solve_by_vectors(const Bidiagonal<R>& B) const
    {
        const Index unconverged = bidiagonal_svd<R>(B, {given_, true}, {V_}, accuracy_);
        const Index rank = B.d[0] > 0 ? rank_of(B.d) : 0;
        for (Index j = 0; j < n_; ++j) {
            for (Index i = 0; i < given_.rows; ++i) {
                given_(i, j) = j < rank ? given_(i, j) / B.d[j] : 0;
            }
        }
        blas::gemm(R(1), given_, V_.transposed(), R(0), solved_);
        return {Ending::Finished, unconverged, rank};
    }

    Index n_;
    bool is_wide_;
    Matrix<T> sides_;
    R rcond_;
    Accuracy accuracy_;
    Reduction<T> reduction_;
    Vectors<T> far_;
    Matrix<R> V_;
    Matrix<R> given_; ///< A row for each right-hand side.
    Matrix<R> solved_;
    R* copy_;
    T* expansion_;
};

} // namespace

template <class T>
Outcome decompose(const Matrix<T>& A, Real<T>* S, Real<T>* e, const Matrix<T>& U, const Matrix<T>& VT,
                  Accuracy accuracy)
{
    const bool is_wide = A.rows < A.cols;
    return run_job<Decomposition<T>>(A, S, e, is_wide ? VT.transposed() : U, is_wide ? U : VT.transposed(),
                                     accuracy);
}

template <class T>
Outcome solve_least_squares(const Matrix<T>& A, const Matrix<T>& B, Real<T>* S, Real<T> rcond,
                            Accuracy accuracy)
{
    return run_job<LeastSquares<T>>(A, A.rows < A.cols, B, S, rcond, accuracy);
}

MORSE_FOR_ALL_SCALARS(decompose);
MORSE_FOR_ALL_SCALARS(solve_least_squares);

} // namespace morse::spectral
