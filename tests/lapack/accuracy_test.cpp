// LU and Cholesky of hard matrices against the reference, and our factors in the reference's solvers.
#include "support/hard_matrices.hpp"
#include "support/reference.hpp"
#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Library = void* (*)(const std::string& name);

/// Registers, a leaf, the recursion, and several tiles.
constexpr std::array orders{5, 29, 90, 201};

/// Solves by LU, or with an `uplo` by Cholesky. Returns the backward error in units of epsilon.
double backward_error(Precision precision, char uplo, const Dense& A, const Dense& B, Library factoring,
                      Library solving)
{
    const int n = A.rows();
    const Operand a(precision, A, Role::Update, {}, {.padding = 1});
    const Operand b(precision, B, Role::Update);
    std::vector<int> ipiv(n);
    int info = -1;
    const auto call = [&](void* function, const auto&... arguments) {
        invoke<void>(function, by_reference(precision, arguments)..., &info, 1L);
        EXPECT_EQ(info, 0);
    };
    if (uplo == 0) {
        call(factoring(precision.spell("?getrf_")), n, n, a, a.stride(), ipiv.data());
        call(solving(precision.spell("?getrs_")), 'N', n, B.columns(), a, a.stride(), ipiv.data(), b,
             b.stride());
    } else {
        call(factoring(precision.spell("?potrf_")), uplo, n, a, a.stride());
        call(solving(precision.spell("?potrs_")), uplo, n, B.columns(), a, a.stride(), b, b.stride());
    }
    return residual(precision, A, b.values(), B) * std::sqrt(n);
}

void expect_as_accurate(Trial& trial, char uplo, const Dense& given)
{
    const Precision precision = trial.precision();
    const Dense A = rounded(trial, given);
    const Dense B = rounded(trial, product(A, trial.matrix(A.rows(), 3, {}, Data::Fractions)));
    const double most = 4 * std::max(backward_error(precision, uplo, A, B, reference, reference), 1.0);
    EXPECT_LE(backward_error(precision, uplo, A, B, exported, exported), most);
    EXPECT_LE(backward_error(precision, uplo, A, B, exported, reference), most);
    EXPECT_LE(backward_error(precision, uplo, A, B, reference, exported), most);
}

TEST(Accuracy, OfLu)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : orders) {
            for (const Trouble trouble : troubles) {
                SCOPED_TRACE(trial.precision().spell("? ") + describe(n) + " " +
                             describe(static_cast<int>(trouble)));
                expect_as_accurate(trial, 0, troubled(trial, n, trouble));
            }
        }
    });
}

/// X X^H, with just enough added to its diagonal that rounding leaves it definite.
Dense barely_definite(Precision precision, const Dense& X)
{
    Dense A = product(X, op('C', X));
    for (int i = 0; i < A.rows(); ++i) {
        A(i, i) = A(i, i).real() * (1 + 8 * A.rows() * precision.epsilon());
    }
    return A;
}

TEST(Accuracy, OfCholesky)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : orders) {
            for (const Trouble trouble : troubles) {
                SCOPED_TRACE(trial.precision().spell("? ") + describe(n) + " " +
                             describe(static_cast<int>(trouble)));
                // Squaring doubles the exponents.
                const double scale =
                    trouble == Trouble::Tiny ? 0x1p30 : (trouble == Trouble::Huge ? 0x1p-30 : 1);
                const Dense X = scaled(scale, troubled(trial, n, trouble));
                expect_as_accurate(trial, trial.random().among({'L', 'U'}),
                                   barely_definite(trial.precision(), X));
            }
        }
    });
}

} // namespace
} // namespace morse::test
