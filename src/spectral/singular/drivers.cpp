#include "spectral/singular/drivers.hpp"

#include "core/scratch.hpp"
#include "spectral/singular/decomposition.hpp"
#include "spectral/singular/least_squares.hpp"
#include "spectral/singular/tiny.hpp"
#include "spectral/singular/two_by_two.hpp"

namespace morse::spectral {
namespace {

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
    const Real<T> factor = normalize(X, largest);
    return Job(parts, X, arguments...).run(factor, largest * factor);
}

} // namespace

template <class T>
Outcome decompose(const Matrix<T>& A, Real<T>* S, Real<T>* e, const Matrix<T>& U, const Matrix<T>& VT,
                  Accuracy accuracy)
{
    const Index order = A.rows == A.cols ? A.rows : 0;
    const auto on_stack = [&](auto n) { return decompose_tiny<n>(A, S, U, VT); };
    if (order == 2 ? decompose_two_by_two(A, S, U, VT)
                   : with_constant_order<3, largest_unrolled<T>>(order, on_stack)) {
        std::fill_n(e, e != nullptr ? order - 1 : 0, Real<T>(0));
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
