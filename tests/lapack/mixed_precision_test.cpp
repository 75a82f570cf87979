// The solvers that factor in single precision: their solutions, and when they fall back on double.
#include "support/sweep.hpp"
#include "support/xerbla.hpp"

namespace morse::test {
namespace {

/// LU if `uplo` is 0, and otherwise Cholesky on that triangle.
struct Solver {
    Trial& trial;
    char uplo;

    struct Result {
        int info;
        int iter;
        Dense A;
        Dense X;
    };

    Dense matrix(int n) const
    {
        return uplo == 0 ? trial.matrix(n, n, {}, Data::Fractions)
                         : mirrored('C', positive_definite(trial, 'L', n));
    }

    std::string name() const
    {
        return std::string(trial.precision().is_complex() ? "zc" : "ds") + (uplo == 0 ? "gesv" : "posv") +
               (trial.interface() == Interface::Fortran ? "" : "_work");
    }

    template <class... Arguments>
    int call(int n, int nrhs, int* iter, const Arguments&... arguments) const
    {
        const bool is_complex = trial.precision().is_complex();
        const Operand work(trial.precision(), Dense(n, nrhs), Role::Output);
        const Operand swork({is_complex ? 'c' : 's'}, Dense(n, n + nrhs), Role::Output);
        const Operand rwork({'d'}, Dense(n, 1), Role::Output);
        return is_complex ? trial.call_lapack(name(), arguments..., work, swork, rwork, iter)
                          : trial.call_lapack(name(), arguments..., work, swork, iter);
    }

    Result solve(const Dense& A, Role role, const Dense& B) const
    {
        const int n = A.rows();
        const int nrhs = B.columns();
        const Operand a = trial.place(uplo == 0 ? A : block(A, 0, 0, n, n, triangle(uplo)), role);
        const Operand b = trial.place(B, Role::Input);
        const Operand x = trial.place(B, Role::Output);
        int iter = 99;
        const int info =
            uplo == 0 ? call(n, nrhs, &iter, n, nrhs, a, a.stride(), Pivots(n), b, b.stride(), x, x.stride())
                      : call(n, nrhs, &iter, uplo, n, nrhs, a, a.stride(), b, b.stride(), x, x.stride());
        return {info, iter, trial.result(a), trial.result(x)};
    }
};

template <class Body>
void for_each_solver(const Body& body)
{
    for_each_trial(3, [&](Trial& trial) {
        for (const char uplo : {'\0', 'L', 'U'}) {
            if (const Solver solver{trial, uplo}; !trial.precision().is_single()) {
                SCOPED_TRACE(solver.name() + " " + describe(static_cast<int>(trial.interface())));
                body(solver, trial);
            }
        }
    });
}

/// The largest residual of a column, over what LAPACK's rule accepts.
double share_of_tolerance(const Dense& A, const Dense& X, const Dense& B)
{
    std::vector<double> sums(A.rows());
    A.for_each([&](int i, int j) { sums[i] += std::abs(A(i, j)); });
    const Dense R = multiply_add(-1, A, X, 1, B);
    double worst = 0;
    for (int j = 0; j < X.columns() && X.rows() > 0; ++j) {
        double residual = 0;
        double size = 0;
        for (int i = 0; i < X.rows(); ++i) {
            residual = std::max(residual, is_finite(R(i, j)) ? abs1(R(i, j)) : infinity);
            size = std::max(size, abs1(X(i, j)));
        }
        worst = std::max(worst, residual / size / *std::max_element(sums.begin(), sums.end()));
    }
    return worst / 0x1p-53 / std::sqrt(std::max(A.rows(), 1));
}

/// The oracle's residual has rounding errors of its own, as large as the tolerance at small orders.
constexpr double most_share = 3;

TEST(MixedPrecision, RefinementReachesDoublePrecisionAndOnlyReadsTheSystem)
{
    for_each_solver([](const Solver& solver, Trial& trial) {
        for (const int n : {0, 1, 2, 5, 13, 40, 131, 300}) {
            for (const int nrhs : {0, 1, trial.random().between(2, 9)}) {
                const Dense A = solver.matrix(n);
                const Dense B = trial.matrix(n, nrhs, {}, Data::Fractions);
                // At these orders, rounding alone can exceed the tolerance, in the reference too.
                const bool may_fall_back = n == 1 || n == 2;
                const Solver::Result result = solver.solve(A, may_fall_back ? Role::Update : Role::Input, B);
                EXPECT_EQ(result.info, 0);
                EXPECT_TRUE(n * nrhs == 0 ? result.iter == 0
                                          : may_fall_back || (result.iter >= 1 && result.iter <= 6))
                    << result.iter;
                EXPECT_LE(share_of_tolerance(A, result.X, B), most_share) << n;
            }
        }
        trial.require_no_flags();
    });
}

/// Slow convergence brings residuals close to the tolerance, where only the true norm can decide.
TEST(MixedPrecision, IllConditionedSystemsMeetTheRuleOrFallBack)
{
    for_each_solver([](const Solver& solver, Trial& trial) {
        constexpr int n = 48;
        for (const int digits : {8, 12, 14, 16, 36}) {
            const Dense G = trial.matrix(n, 3, {}, Data::Fractions);
            const Dense A = mirrored('C', multiply_add(1, G, op('C', G), std::ldexp(1, -digits),
                                                       with_unit_diagonal(Dense(n, n, triangle('L')))));
            const Dense B = trial.matrix(n, 2, {}, Data::Fractions);
            const Solver::Result result = solver.solve(A, Role::Update, B);
            EXPECT_EQ(result.info, 0);
            EXPECT_TRUE(digits < 24 ? result.iter >= 1 : result.iter == (solver.uplo == 0 ? -31 : -3))
                << result.iter;
            EXPECT_LE(share_of_tolerance(A, result.X, B), result.iter > 0 ? 1.25 : most_share) << digits;
        }
    });
}

TEST(MixedPrecision, NumbersBeyondSinglePrecisionAreSolvedInDouble)
{
    for_each_solver([](const Solver& solver, Trial& trial) {
        for (const int n : {3, 50}) {
            for (const auto& [A_scale, B_scale, iter] :
                 {std::tuple{0x1p140, 1.0, -2}, {1.0, 0x1p140, -2}, {0x1p-200, 1.0, -3}}) {
                const Dense A = scaled(A_scale, solver.matrix(n));
                const Dense B = scaled(B_scale, trial.matrix(n, 2, {}, Data::Fractions));
                const Solver::Result result = solver.solve(A, Role::Update, B);
                EXPECT_EQ(std::pair(result.info, result.iter), std::pair(0, iter));
                EXPECT_LT(residual(trial.precision(), A, result.X, B), 8);

                const Operand a = trial.place(block(A, 0, 0, n, n, result.A.band()), Role::Update);
                solver.uplo == 0 ? trial.call_lapack("?getrf", n, n, a, a.stride(), Pivots(n))
                                 : trial.call_lapack("?potrf", solver.uplo, n, a, a.stride());
                trial.compare(result.A, trial.result(a));
            }
        }
        trial.require_no_flags();
    });
}

TEST(MixedPrecision, BreakdownIsReportedAndNaNSpreads)
{
    for_each_solver([](const Solver& solver, Trial& trial) {
        for (const int n : {4, 37}) {
            Dense A = solver.matrix(n);
            Dense B = trial.matrix(n, 1, {}, Data::Fractions);
            B(n - 1) = not_a_number;
            EXPECT_FALSE(is_finite(solver.solve(A, Role::Input, B).X(0)));
            B(n - 1) = 1;
            A.for_each([&](int i, int j) { A(i, j) = i == 2 || j == 2 ? 0 : A(i, j); });
            const Solver::Result result = solver.solve(A, Role::Update, B);
            EXPECT_EQ(std::pair(result.info, result.iter), std::pair(3, -3));
        }
    });
}

TEST(MixedPrecision, TheFirstIllegalArgumentIsReported)
{
    for_each_solver([](const Solver& solver, Trial& trial) {
        const Operand a = trial.place(Dense(2, 2), Role::Unread);
        const int shift = trial.interface() == Interface::Fortran ? 0 : 1;
        const int first = solver.uplo == 0 ? 1 : 2;
        for (const int position : {1, 2, first + 1, first + 3, 7, 9}) {
            const int n = position == first ? -1 : 2;
            const int nrhs = position == first + 1 ? -1 : 2;
            const auto ld = [&](int own) { return position == own ? 1 : 2; };
            int iter = 0;
            EXPECT_EQ(solver.uplo == 0 ? solver.call(2, 2, &iter, n, nrhs, a, ld(4), a, a, ld(7), a, ld(9))
                                       : solver.call(2, 2, &iter, position == 1 ? '/' : 'L', n, nrhs, a,
                                                     ld(5), a, ld(7), a, ld(9)),
                      -position - shift);
        }
        take_error_reports();
    });
}

} // namespace
} // namespace morse::test
