#include "tile/mixed_precision.hpp"

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "lapack/norms.hpp"
#include "tile/solvers.hpp"

namespace morse::tile {
namespace {

constexpr int most_iterations = 30;

/// LAPACK's reasons for falling back on double precision.
constexpr int memory_refused = -1;
constexpr int out_of_range = -2;
constexpr int factorization_failed = -3;
constexpr int not_converged = -most_iterations - 1;

struct Lu {
    lapack::Pivot* ipiv;

    template <class T>
    static Band<T> stored(const Matrix<T>& A)
    {
        return whole(A);
    }

    template <class T>
    static Vector<const T> stored_row(const Matrix<T>& A)
    {
        return A.row(0);
    }

    template <class T>
    static double norm(const Matrix<const T>& A, double* work)
    {
        return A.row_stride == 1 ? band_norm(lapack::Norm::Infinity, whole(A), Diag::NonUnit, work)
                                 : band_norm(lapack::Norm::One, whole(A.transposed()), Diag::NonUnit, work);
    }

    template <class T>
    static void subtract_product(const Matrix<T>& A, const Matrix<T>& X, const Matrix<T>& R)
    {
        blas::gemm(T(-1), A, X, T(1), R);
    }

    template <class T>
    Index factor(const Matrix<T>& A) const
    {
        return A.row_stride == 1 ? getrf(A, ipiv) : getrf_row_major(A, ipiv);
    }

    template <class T>
    void solve(const Matrix<T>& factors, const Matrix<T>& B) const
    {
        getrs(Op::None, factors, ipiv, B);
    }
};

struct Cholesky {
    Uplo uplo;

    template <class T>
    Band<T> stored(const Matrix<T>& A) const
    {
        return trapezoid(A, uplo);
    }

    /// All but the diagonal element, whose imaginary part does not count.
    template <class T>
    Vector<const T> stored_row(const Matrix<T>& A) const
    {
        return (uplo == Uplo::Lower ? A.col(0) : A.row(0)).segment(1, A.rows - 1);
    }

    template <class T>
    double norm(const Matrix<const T>& A, double* work) const
    {
        const bool by_columns = A.row_stride == 1;
        return symmetric_norm(lapack::Norm::Infinity, Symmetry::Hermitian, by_columns ? uplo : flipped(uplo),
                              by_columns ? A : A.transposed(), work);
    }

    template <class T>
    void subtract_product(const Matrix<T>& A, const Matrix<T>& X, const Matrix<T>& R) const
    {
        blas::symm(Symmetry::Hermitian, uplo, T(-1), A, X, T(1), R);
    }

    template <class T>
    Index factor(const Matrix<T>& A) const
    {
        return potrf(uplo == Uplo::Lower ? A : A.transposed());
    }

    template <class T>
    void solve(const Matrix<T>& factors, const Matrix<T>& B) const
    {
        potrs(uplo == Uplo::Lower ? factors : factors.adjoint(), B);
    }
};

template <class T>
double largest_of(const Vector<const T>& x)
{
    return abs1(x[blas::iamax(x)]);
}

/// LAPACK accepts a residual up to sqrt(n) eps |A| |x|. The norm takes a pass over A, so it is found only if
/// cheap bounds on it leave the answer open.
template <class T, class Method>
class StoppingRule {
public:
    StoppingRule(const Method& method, const Matrix<T>& A, double largest_part, double* row_sums)
        : method_(method), A_(A), row_sums_(row_sums),
          least_norm_(std::max(largest_part, blas::asum(method.stored_row(A))) / parts<T>),
          most_norm_(largest_part * static_cast<double>(A.rows * parts<T>))
    {
    }

    /// A NaN is accepted, as in the reference.
    bool accepts(const Matrix<T>& X, const Matrix<T>& R)
    {
        const double tolerance = 0x1p-53 * std::sqrt(static_cast<double>(R.rows));
        for (Index j = 0; j < R.cols; ++j) {
            const double residual = largest_of<T>(R.col(j));
            const double size = largest_of<T>(X.col(j));
            const auto exceeds = [&](double norm) { return residual > size * (norm * tolerance); };
            if (exceeds(least_norm_) && !exceeds(most_norm_)) {
                least_norm_ = most_norm_ = method_.template norm<T>(A_, row_sums_);
            }
            if (exceeds(most_norm_)) {
                return false;
            }
        }
        return true;
    }

private:
    const Method& method_;
    const Matrix<T>& A_;
    double* row_sums_;
    double least_norm_;
    double most_norm_;
};

template <class T>
void add_correction(const Matrix<Single<T>>& correction, bool is_first, const Matrix<T>& X)
{
    for (Index j = 0; j < X.cols; ++j) {
        for (Index i = 0; i < X.rows; ++i) {
            X(i, j) = is_first ? T(correction(i, j)) : X(i, j) + T(correction(i, j));
        }
    }
}

/// Returns LAPACK's iter.
template <class T, class Method>
int refine(const Method& method, const MixedSystem<T>& system)
{
    const Matrix<T>& A = system.A;
    const Matrix<const T>& B = system.B;
    const Index n = A.rows;
    const Matrix<T> R = column_major(system.residuals, n, B.cols, n);
    const Matrix<Single<T>> correction = column_major(system.singles + n * n, n, B.cols, n);
    const Matrix<Single<T>> square = column_major(system.singles, n, n, n);
    const Matrix<Single<T>> factors = A.row_stride == 1 ? square : square.transposed();
    const Band<const T> stored = method.template stored<const T>(A);
    const auto round_residuals = [&] {
        return blas::round_to_single<T>(whole<const T>(R), correction).has_value();
    };

    const Scratch<double> row_sums(n);
    if (!row_sums) {
        return memory_refused;
    }
    blas::omatcopy(T(1), B, R);
    const std::optional<double> largest_part =
        round_residuals() ? blas::round_to_single<T>(A.row_stride == 1 ? stored : stored.transposed(), square)
                          : std::nullopt;
    if (!largest_part) {
        return out_of_range;
    }
    if (method.factor(factors) != 0) {
        return factorization_failed;
    }
    if (B.cols == 0) {
        return 0;
    }
    StoppingRule<T, Method> rule(method, A, *largest_part, row_sums.data());
    for (int iteration = 0;; ++iteration) {
        method.solve(factors, correction);
        add_correction(correction, iteration == 0, system.X);
        blas::omatcopy(T(1), B, R);
        method.subtract_product(A, system.X, R);
        if (rule.accepts(system.X, R)) {
            return iteration;
        }
        if (iteration == most_iterations) {
            return not_converged;
        }
        if (!round_residuals()) {
            return out_of_range;
        }
    }
}

template <class T, class Method>
Refinement solve(const Method& method, const MixedSystem<T>& system)
{
    const int iterations = refine(method, system);
    const Index info = iterations < 0 ? method.factor(system.A) : 0;
    if (iterations < 0 && info == 0 && !system.B.empty()) {
        blas::omatcopy(T(1), system.B, system.X);
        method.solve(system.A, system.X);
    }
    return {iterations, info};
}

} // namespace

template <class T>
Refinement mixed_gesv(const MixedSystem<T>& system, lapack::Pivot* ipiv)
{
    return solve(Lu{ipiv}, system);
}

template <class T>
Refinement mixed_posv(Uplo uplo, const MixedSystem<T>& system)
{
    return solve(Cholesky{uplo}, system);
}

template decltype(mixed_gesv<double>) mixed_gesv<double>;
template decltype(mixed_gesv<ComplexDouble>) mixed_gesv<ComplexDouble>;
template decltype(mixed_posv<double>) mixed_posv<double>;
template decltype(mixed_posv<ComplexDouble>) mixed_posv<ComplexDouble>;

} // namespace morse::tile
