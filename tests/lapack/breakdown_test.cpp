// Factorizations of singular, indefinite, badly scaled and non-finite matrices.
#include "support/sweep.hpp"

namespace morse::test {
namespace {

/// Each order is a test of its own, so that runs with small tiles can leave out the largest.
using Breakdown = testing::TestWithParam<int>;

/// LAPACKE's plain routines refuse a NaN themselves.
std::string unchecked(const Trial& trial, const std::string& name)
{
    return trial.interface() == Interface::Fortran ? name : name + "_work";
}

/// The first row, the last, and some between; fewer in large matrices, which cost more.
std::vector<int> places(Trial& trial, int n)
{
    std::vector<int> rows{trial.random().between(0, n - 1)};
    if (n < 100) {
        rows.insert(rows.end(), {0, n - 1, n / 2, trial.random().between(0, n - 1)});
    }
    return rows;
}

void require_info(Trial& trial, int info, int expected)
{
    trial.require(info == expected, "info is " + describe(info) + ", not " + describe(expected));
}

TEST_P(Breakdown, CholeskyReportsTheFirstBadMinor)
{
    const int n = GetParam();
    for_each_trial(n < 100 ? 6 : 4, [n](Trial& trial) {
        const char uplo = trial.uplo().letter;
        for (const int p : places(trial, n)) {
            Dense A = positive_definite(trial, uplo, n);
            A(n - 1, n - 1) = -1;
            const int other = trial.random().between(0, p);
            if (trial.random().one_in(3)) {
                (uplo == 'L' ? A(p, other) : A(other, p)) = not_a_number;
            } else {
                A(p, p) = trial.random().among({-1.0, 0.0, -infinity, not_a_number});
            }
            const Operand a = trial.place(A, Role::Update);
            if (trial.random().one_in(2)) {
                require_info(trial, trial.call_lapack(unchecked(trial, "?potrf"), uplo, n, a, a.stride()),
                             p + 1);
            } else {
                const Dense B = trial.matrix(n, 2);
                const Operand b = trial.place(B, Role::Update);
                require_info(
                    trial,
                    trial.call_lapack(unchecked(trial, "?posv"), uplo, n, 2, a, a.stride(), b, b.stride()),
                    p + 1);
                trial.compare(trial.result(b), B);
            }
            // What came before the failure is the factor of the leading minor.
            const Dense F = block(trial.result(a), 0, 0, p, p, triangle(uplo));
            const Dense L = uplo == 'L' ? F : op('C', F);
            const Dense x = trial.matrix(p, 1);
            const Dense minor = mirrored('C', block(A, 0, 0, p, p, triangle(uplo)));
            trial.require(residual(trial.precision(), minor, x, product(L, product(op('C', L), x))) < 8,
                          "the leading minor is not factored");
        }
    });
}

TEST_P(Breakdown, LuReportsTheFirstZeroPivotAndFinishes)
{
    const int n = GetParam();
    for_each_trial(n < 100 ? 3 : 1, [n](Trial& trial) {
        for (const int p : places(trial, n)) {
            const bool solves = trial.random().one_in(2);
            const int m = solves ? n : n + trial.random().between(0, 9);
            Dense A = trial.matrix(m, n, {}, Data::Fractions);
            const int later = trial.random().between(p, n - 1);
            for (int i = 0; i < m; ++i) {
                A(i, p) = A(i, later) = 0;
            }
            const Dense B = trial.matrix(n, 2);
            const Operand a = trial.place(A, Role::Update);
            const Operand b = trial.place(B, Role::Update);
            const Pivots ipiv(n);
            require_info(trial,
                         solves ? trial.call_lapack("?gesv", n, 2, a, a.stride(), ipiv, b, b.stride())
                                : trial.call_lapack("?getrf", m, n, a, a.stride(), ipiv),
                         p + 1);
            check_lu(trial, A, trial.result(a), ipiv);
            trial.compare(trial.result(b), B);
        }
        trial.require_no_flags();
    });
}

TEST_P(Breakdown, PivotTiesGoToTheFirstRow)
{
    const int n = GetParam();
    for_each_trial(1, [n](Trial& trial) {
        Dense A(2 * n, n);
        A.for_each([&](int i, int j) { A(i, j) = i < j ? 0 : trial.random().among({-1, 1}); });
        const Operand a = trial.place(A, Role::Update);
        const Pivots ipiv(n);
        require_info(trial, trial.call_lapack("?getrf", 2 * n, n, a, a.stride(), ipiv), 0);
        for (int i = 0; i < n; ++i) {
            ASSERT_EQ(ipiv[i], i + 1);
        }
    });
}

TEST_P(Breakdown, NaNAndInfEndWithPivotsInRange)
{
    const int n = GetParam();
    for_each_trial(n < 100 ? 3 : 1, [n](Trial& trial) {
        for (const int count : {1, n * n}) {
            Dense A = trial.matrix(n, n, {}, Data::Fractions);
            const double special = trial.random().among({not_a_number, infinity});
            for (int k = 0; k < count; ++k) {
                const int i = trial.random().between(0, n - 1);
                A(i, trial.random().between(0, n - 1)) = special;
            }
            const Operand a = trial.place(A, Role::Update);
            const Operand b = trial.place(trial.matrix(n, 1), Role::Update);
            const Pivots ipiv(n);
            const int info =
                trial.call_lapack(unchecked(trial, "?gesv"), n, 1, a, a.stride(), ipiv, b, b.stride());
            trial.require(info >= 0 && info <= n && ipiv.are_in_range(n), "info or a pivot is out of range");
            trial.require(!std::isfinite(frobenius_norm(trial.result(a))), "the factors are all finite");

            const Operand h = trial.place(block(A, 0, 0, n, n, triangle('L')), Role::Update);
            const int minor = trial.call_lapack(unchecked(trial, "?potrf"), 'L', n, h, h.stride());
            trial.require(minor >= 0 && minor <= n && h.gaps_are_intact(), "info is out of range");
        }
    });
}

/// A narrow lower triangle of eighths, so that products and quotients of it are exact and pivot in place.
Dense exact_factor(Trial& trial, int n, double diagonal)
{
    Dense L = scaled(1.0 / 8, trial.matrix(n, n, triangle('L', 2)));
    for (int i = 0; i < n; ++i) {
        L(i, i) = diagonal;
    }
    return L;
}

TEST_P(Breakdown, SubnormalAndHugePivotsAreDividedBy)
{
    const int n = GetParam();
    for_each_trial(1, [n](Trial& trial) {
        for (const double scale : extreme_scales(trial.precision())) {
            const Dense L = exact_factor(trial, n, 1);
            const Dense U = scaled(scale, op('T', exact_factor(trial, n, 2)));
            const Dense X = trial.matrix(n, 3);
            const Operand a = trial.place(product(L, U), Role::Update);
            const Operand b = trial.place(product(L, product(U, X)), Role::Update);
            require_info(trial, trial.call_lapack("?gesv", n, 3, a, a.stride(), Pivots(n), b, b.stride()), 0);
            const Dense LU = trial.result(a);
            trial.compare(with_unit_diagonal(block(LU, 0, 0, n, n, triangle('L'))), L);
            trial.compare(block(LU, 0, 0, n, n, triangle('U')), U);
            trial.compare(trial.result(b), X);

            const Dense G = scaled(std::sqrt(scale), L);
            const Operand h =
                trial.place(block(product(G, op('C', G)), 0, 0, n, n, triangle('L')), Role::Update);
            require_info(trial, trial.call_lapack("?potrf", 'L', n, h, h.stride()), 0);
            trial.compare(trial.result(h), G);
        }
        trial.require_no_flags();
    });
}

INSTANTIATE_TEST_SUITE_P(Small, Breakdown, testing::Values(1, 2, 3, 4, 7, 8, 13, 16, 31, 50, 77, 150),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Large, Breakdown, testing::Values(613), testing::PrintToStringParamName());

} // namespace
} // namespace morse::test
