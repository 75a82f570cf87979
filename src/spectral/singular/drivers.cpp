// Everything works on the tall view X of a matrix, as X = L S R^T. So L and R are U and VT^T, or the reverse.
#include "spectral/singular/drivers.hpp"

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "lapack/scaling.hpp"
#include "runtime/threads.hpp"
#include "spectral/singular/factors.hpp"
#include "spectral/singular/two_by_two.hpp"

namespace morse::spectral {
namespace {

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
        : n_(X.cols), e_(e), accuracy_(accuracy), factors_(X, S, needs(X, left, right, accuracy), memory),
          left_(memory, X, left), right_(memory, X, right)
    {
        const Index size = factors_.expansion_size(left.cols);
        expansion_ = size > 0 ? memory.take(size) : nullptr;
    }

    Outcome run(R factor)
    {
        factors_.run(accuracy_ == Accuracy::Relative ? "gesvd" : "gesdd");
        const Bidiagonal<R> B = factors_.bidiagonal();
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
            factors_.transform_left(left_.C, n_, expansion_);
        }
        if (!right_.C.empty()) {
            adopt_corner(right_.C, n_);
            factors_.transform_right(right_.C);
        }
        left_.move_home();
        right_.move_home();
        return {Ending::Finished, factors_.info(unconverged)};
    }

private:
    static typename Factors<T>::Needs needs(const Matrix<T>& X, const Matrix<T>& left, const Matrix<T>& right,
                                            Accuracy accuracy)
    {
        const bool has_left = !left.empty();
        const bool has_right = !right.empty();
        const Index width = best_width<T>(Factors<T>::rows_reduced(X), X.cols, has_left || has_right);
        const bool is_in_place = (has_left && left.data == X.data) || (has_right && right.data == X.data);
        // Two copies' worth of memory does not hold both a second stage and the vectors.
        const bool is_cramped = is_in_place && settings().tile_size == 0;
        const bool is_ruled_out =
            width > 1 && (is_cramped || (accuracy == Accuracy::Relative && is_graded(X)));
        return {has_left, has_right, !is_in_place, is_ruled_out ? 1 : width};
    }

    Index n_;
    R* e_;
    Accuracy accuracy_;
    Factors<T> factors_;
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
          factors_(X, S, needs(X, is_wide, sides.cols, accuracy), memory),
          far_(memory, X,
               accuracy == Accuracy::Absolute ? Matrix<T>{}
                                              : (is_wide ? X : X.row_range(0, n_).transposed())),
          V_(far_.C.empty() ? memory.template matrix<R>(n_, n_) : real_corner(far_.C, n_)),
          given_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          solved_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          copy_(memory.template take<R>(2 * n_))
    {
        const Index size = factors_.expansion_size(is_wide ? far_.C.cols : 0);
        expansion_ = size > 0 ? memory.take(size) : nullptr;
    }

    Outcome run(R factor)
    {
        const Matrix<T> near = sides_.row_range(0, is_wide_ ? n_ : sides_.rows);
        const R sides_factor = near.empty() ? 1 : normalize(near, largest_modulus(near));
        factors_.run(accuracy_ == Accuracy::Relative ? "gelss" : "gelsd", is_wide_ ? Matrix<T>{} : near,
                     is_wide_ ? near : Matrix<T>{});
        Bidiagonal<R> B = factors_.bidiagonal();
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
        outcome.info = factors_.info(outcome.info);
        return outcome;
    }

private:
    static typename Factors<T>::Needs needs(const Matrix<T>& X, bool is_wide, Index count, Accuracy accuracy)
    {
        // The second stage's reflections reach the right-hand sides one by one.
        const bool is_light =
            accuracy == Accuracy::Absolute && (count <= X.cols / 32 || settings().tile_size != 0);
        return {is_wide, !is_wide, false,
                is_light ? best_width<T>(Factors<T>::rows_reduced(X), X.cols, false) : 1};
    }

    /// Real transformations treat the two parts of a right-hand side as two of them.
    static Matrix<T> as_elements(const Matrix<R>& A)
    {
        return column_major(reinterpret_cast<T*>(A.data), A.rows / parts<T>, A.cols, A.col_stride / parts<T>);
    }

    void transform(const Matrix<T>& C, Index cols, T* memory) const
    {
        is_wide_ ? factors_.transform_left(C, cols, memory) : factors_.transform_right(C);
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
    Factors<T> factors_;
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
    if (A.rows == 2 && A.cols == 2 && decompose_two_by_two(A, S, U, VT)) {
        std::fill_n(e, e != nullptr ? 1 : 0, Real<T>(0));
        return {};
    }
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
