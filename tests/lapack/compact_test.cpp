// Band, tridiagonal and packed solvers beyond their residuals: every width, hard matrices against the
// reference, and breakdown.
#include "support/compact_solvers.hpp"
#include "support/reference.hpp"
#include "support/sweep.hpp"

namespace morse::test {
namespace {

/// One on each path of the factorizations and solves.
constexpr std::array widths{1, 2, 4, 7, 11, 19, 40, 75};

/// Runs the body in each precision, through the Fortran names.
template <class Body>
void for_each_fortran_trial(int count, const Body& body, void (*before_call)() = nullptr)
{
    for (const Precision precision : precisions) {
        for (int variant = 0; variant < count; ++variant) {
            Trial trial(precision, variant, static_cast<std::uint64_t>(variant),
                        {.fortran_only = true, .before_call = before_call});
            body(trial);
            EXPECT_EQ(trial.faults(), "");
        }
    }
}

enum class Library : unsigned char { Ours, Reference };

template <class... Arguments>
int call(Library library, Trial& trial, const std::string& name, const Arguments&... arguments)
{
    if (library == Library::Ours) {
        return trial.call_lapack(name, arguments...);
    }
    int info = -1;
    invoke<void>(reference(trial.precision().spell(name) + "_"),
                 by_reference(trial.precision(), arguments)..., &info, 1L);
    return info;
}

struct Solution {
    int info;
    Dense X;
};

/// Each of these factors A with one library, and solves with the other if the format allows it.
using Solver = Solution (*)(Trial& trial, Library factoring, Library solving, const Dense& A, const Dense& B);

Solution by_band_lu(Trial& trial, Library factoring, Library solving, const Dense& A, const Dense& B)
{
    const int n = A.rows();
    const auto [kl, ku] = A.band();
    const Operand a = place_band(trial, A, kl);
    const Operand b = trial.place(B, Role::Update);
    const Pivots ipiv(n);
    const int info =
        factoring == solving
            ? call(factoring, trial, "?gbsv", n, kl, ku, B.columns(), a, a.stride(), ipiv, b, b.stride())
            : call(factoring, trial, "?gbtrf", n, n, kl, ku, a, a.stride(), ipiv);
    if (factoring != solving && info == 0) {
        call(solving, trial, "?gbtrs", 'N', n, kl, ku, B.columns(), a, a.stride(), ipiv, b, b.stride());
    }
    for (int j = 0; j < n; ++j) {
        trial.require(ipiv[j] > j && ipiv[j] <= A.end_row(j), "a pivot is outside the band");
    }
    trial.require(a.gaps_are_intact(), "the band overran");
    return {info, trial.result(b)};
}

Solution by_gtsv(Trial& trial, Library factoring, Library /*solving*/, const Dense& A, const Dense& B)
{
    const Operand b = trial.place(B, Role::Update);
    const int info = call(factoring, trial, "?gtsv", A.rows(), B.columns(), place_diagonal(trial, A, 1, 0),
                          place_diagonal(trial, A, 0, 0), place_diagonal(trial, A, 0, 1), b, b.stride());
    return {info, trial.result(b)};
}

template <char Uplo>
Solution by_band_cholesky(Trial& trial, Library factoring, Library solving, const Dense& A, const Dense& B)
{
    const int n = A.rows();
    const int kd = A.band().lower;
    const Operand a = place_band(trial, block(A, 0, 0, n, n, triangle(Uplo, kd)));
    const Operand b = trial.place(B, Role::Update);
    const int info = factoring == solving ? call(factoring, trial, "?pbsv", Uplo, n, kd, B.columns(), a,
                                                 a.stride(), b, b.stride())
                                          : call(factoring, trial, "?pbtrf", Uplo, n, kd, a, a.stride());
    if (factoring != solving && info == 0) {
        call(solving, trial, "?pbtrs", Uplo, n, kd, B.columns(), a, a.stride(), b, b.stride());
    }
    trial.require(a.gaps_are_intact(), "the band overran");
    return {info, trial.result(b)};
}

template <char Uplo>
Solution by_packed_cholesky(Trial& trial, Library factoring, Library solving, const Dense& A, const Dense& B)
{
    const int n = A.rows();
    const Operand a = trial.place(block(A, 0, 0, n, n, triangle(Uplo)), Role::Update, {Format::Packed});
    const Operand b = trial.place(B, Role::Update);
    const int info = factoring == solving
                         ? call(factoring, trial, "?ppsv", Uplo, n, B.columns(), a, b, b.stride())
                         : call(factoring, trial, "?pptrf", Uplo, n, a);
    if (factoring != solving && info == 0) {
        call(solving, trial, "?pptrs", Uplo, n, B.columns(), a, b, b.stride());
    }
    return {info, trial.result(b)};
}

Solution by_ptsv(Trial& trial, Library factoring, Library solving, const Dense& A, const Dense& B)
{
    const int n = A.rows();
    const Operand d = place_real_diagonal(trial, A);
    const Operand e = place_diagonal(trial, A, 1, 0);
    const Operand b = trial.place(B, Role::Update);
    const int info = factoring == solving
                         ? call(factoring, trial, "?ptsv", n, B.columns(), d, e, b, b.stride())
                         : call(factoring, trial, "?pttrf", n, d, e);
    if (factoring != solving && info == 0) {
        trial.precision().is_complex()
            ? call(solving, trial, "?pttrs", 'L', n, B.columns(), d, e, b, b.stride())
            : call(solving, trial, "?pttrs", n, B.columns(), d, e, b, b.stride());
    }
    return {info, trial.result(b)};
}

std::vector<Solver> general_solvers(int width)
{
    return width == 1 ? std::vector<Solver>{by_band_lu, by_gtsv} : std::vector<Solver>{by_band_lu};
}

std::vector<Solver> definite_solvers(int width)
{
    std::vector<Solver> solvers{by_band_cholesky<'L'>, by_band_cholesky<'U'>};
    if (width == 1) {
        solvers.push_back(by_ptsv);
    } else if (width == 2 || width == 19) {
        solvers.insert(solvers.end(), {by_packed_cholesky<'L'>, by_packed_cholesky<'U'>});
    }
    return solvers;
}

Dense rounded(Trial& trial, const Dense& A)
{
    return place_band(trial, A).values();
}

/// The product of two bands, which has room for all of it.
Dense band_product(const Dense& A, const Dense& B)
{
    const int n = A.rows();
    Dense C(n, n, {A.band().lower + B.band().lower, A.band().upper + B.band().upper});
    B.for_each([&](int k, int j) {
        for (int i = A.first_row(k); i < A.end_row(k); ++i) {
            C(i, j) += times(A(i, k), B(k, j));
        }
    });
    return C;
}

/// The largest of |A x - b| / (|A| |x|) in the maximum norm, in units of epsilon.
double backward_error(Precision precision, const Dense& A, const Dense& X, const Dense& B)
{
    std::vector<double> sums(static_cast<std::size_t>(A.rows()));
    A.for_each([&](int i, int j) { sums[i] += std::abs(A(i, j)); });
    const Dense R = multiply_add(1, A, X, -1, B);
    double largest = 0;
    for (int c = 0; c < X.columns(); ++c) {
        double error = 0;
        double size = 0;
        for (int i = 0; i < X.rows(); ++i) {
            error = is_finite(R(i, c)) ? std::max(error, std::abs(R(i, c))) : infinity;
            size = std::max(size, std::abs(X(i, c)));
        }
        largest = std::isfinite(error) ? std::max(largest, error / std::ranges::max(sums) / size) : infinity;
    }
    return largest / precision.epsilon();
}

void require_stability(Trial& trial, Solver solver, const Dense& A)
{
    const Dense X = trial.matrix(A.rows(), trial.random().among({1, 1, 2, 7}), {}, Data::Fractions);
    const Dense B = trial.place(product(A, X), Role::Input).values();
    const auto error = [&](Library factoring, Library solving) {
        const Solution solution = solver(trial, factoring, solving, A, B);
        trial.require(solution.info == 0, "info is " + describe(solution.info));
        return backward_error(trial.precision(), A, solution.X, B);
    };
    const double limit = 4 * std::max(1.0, error(Library::Reference, Library::Reference));
    for (const auto& [factoring, solving] : {std::pair{Library::Ours, Library::Ours},
                                             {Library::Ours, Library::Reference},
                                             {Library::Reference, Library::Ours}}) {
        const double ours = error(factoring, solving);
        trial.require(ours <= limit && std::isfinite(limit), "the error is " + describe(Value(ours)));
    }
}

enum class Trouble : unsigned char { Graded, Scattered, NearlySingular, Tiny, Huge };
constexpr std::array troubles{Trouble::Graded, Trouble::Scattered, Trouble::NearlySingular, Trouble::Tiny,
                              Trouble::Huge};

/// A diagonal matrix by which one side is scaled. Its square is in range.
Dense scaling(Trial& trial, int n, Trouble trouble)
{
    const int range = trial.precision().is_single() ? 45 : 450;
    Dense D(n, n, {0, 0}, 1);
    for (int i = 0; trouble != Trouble::NearlySingular && i < n; ++i) {
        const int exponent = trouble == Trouble::Graded      ? -range * i / n
                             : trouble == Trouble::Scattered ? trial.random().between(-range / 4, range / 4)
                                                             : range;
        D(i, i) = std::ldexp(1, trouble == Trouble::Tiny ? -exponent : exponent);
    }
    return D;
}

/// Each row sums to so little that the matrix nearly takes a constant vector to zero.
Dense nearly_singular(Trial& trial, int n, int width)
{
    Dense A = mirrored('C', trial.matrix(n, n, {width, 0}, Data::Fractions));
    std::vector<double> sums(static_cast<std::size_t>(n));
    A.for_each([&](int i, int j) {
        A(i, j) = i == j ? 0 : -0.125 - std::abs(A(i, j));
        sums[i] -= A(i, j).real();
    });
    for (int i = 0; i < n; ++i) {
        A(i, i) = sums[i] * (1 + 32 * trial.precision().epsilon());
    }
    return A;
}

TEST(Compact, EveryWidth)
{
    for_each_fortran_trial(2, [](Trial& trial) {
        for (int width = 0; width <= 66; ++width) {
            const int n = trial.random().between(1, 3 * width + 40);
            const int nrhs = trial.random().among({1, 1, 2, 3, 5, 9, 17});
            check_pbtrf(trial, n, width, nrhs);
            check_gbtrf(trial, n, n, {width, trial.random().between(0, width + 3)}, nrhs);
            check_gbtrf(trial, n, trial.random().between(1, 2 * n), {trial.random().between(0, 9), width},
                        nrhs);
        }
        trial.require_no_flags();
    });
}

TEST(Compact, WideBandsAndManyRightHandSides)
{
    for_each_fortran_trial(
        2,
        [](Trial& trial) {
            check_pbtrf(trial, 610, trial.random().between(330, 400), 1);
            check_pbtrf(trial, 500, trial.random().between(100, 250), 5);
            check_pbtrf(trial, 300, trial.random().between(1, 30), 101);
            check_gbtrf(trial, 610, 610, {trial.random().between(380, 450), 370}, 1);
            check_gbtrf(trial, 450, 450, {trial.random().between(90, 150), 120}, 5);
            check_gbtrf(trial, 300, 300, {trial.random().between(1, 30), 5}, 101);
            trial.require_no_flags();
        },
        wake_workers);
}

TEST(Compact, FillInMayStartLate)
{
    for_each_fortran_trial(2, [](Trial& trial) {
        for (const int kl : {33, 70, 130}) {
            const int n = 2 * kl + 50;
            Dense A = regular_band(trial, n, n, {kl, trial.random().between(0, 3)});
            const int j = trial.random().between(1, kl);
            const int i = j + trial.random().between(kl / 2, kl);
            A(i, j) = 200;
            require_stability(trial, by_band_lu, A);
        }
    });
}

TEST(Compact, IsBackwardStable)
{
    for_each_fortran_trial(1, [](Trial& trial) {
        for (const int width : widths) {
            const int n = 2 * width + 50;
            for (const Trouble trouble : troubles) {
                const bool is_near = trouble == Trouble::NearlySingular;
                const Dense G =
                    is_near ? nearly_singular(trial, n, width) : regular_band(trial, n, n, {width, width});
                const Dense H = is_near ? G : mirrored('C', definite_band(trial, 'L', n, width));
                const Dense D = scaling(trial, n, trouble);
                for (const Solver solver : general_solvers(width)) {
                    require_stability(
                        trial, solver,
                        rounded(trial, band_product(D, band_product(G, scaling(trial, n, trouble)))));
                    require_stability(
                        trial, solver,
                        rounded(trial, band_product(D, trial.matrix(n, n, G.band(), Data::Fractions))));
                }
                for (const Solver solver : definite_solvers(width)) {
                    require_stability(trial, solver, rounded(trial, band_product(D, band_product(H, D))));
                }
            }
        }
    });
}

TEST(Compact, CholeskyReportsTheFirstBadMinorAndLeavesB)
{
    for_each_fortran_trial(1, [](Trial& trial) {
        for (const int width : widths) {
            const int n = 2 * width + 50;
            for (const Solver solver : definite_solvers(width)) {
                for (const int p : {0, trial.random().between(1, n - 2), n - 1}) {
                    Dense A = mirrored('C', definite_band(trial, 'L', n, width));
                    const int other = trial.random().between(std::max(0, p - width), p);
                    A(n - 1, n - 1) = -1;
                    // As in the reference, pttrf lets a NaN through.
                    if (solver != by_ptsv && trial.random().one_in(3)) {
                        A(p, other) = A(other, p) = not_a_number;
                    } else {
                        A(p, p) = trial.random().among({-1.0, 0.0, -infinity});
                    }
                    const Dense B = trial.matrix(n, 1);
                    const Solution solution = solver(trial, Library::Ours, Library::Ours, A, B);
                    trial.require(solution.info == p + 1, "info is " + describe(solution.info));
                    trial.compare(solution.X, B);
                }
            }
        }
    });
}

TEST(Compact, LuReportsTheFirstZeroPivotAndFinishes)
{
    for_each_fortran_trial(1, [](Trial& trial) {
        for (const int width : widths) {
            const int n = 2 * width + 50;
            for (const int p : {0, trial.random().between(1, n - 2), n - 1}) {
                Dense A = regular_band(trial, n, n, {width, width});
                const int later = trial.random().between(p, n - 1);
                A.for_each([&](int i, int j) { A(i, j) = j == p || j == later ? 0 : A(i, j); });
                const Dense B = trial.matrix(n, 1);
                for (const Solver solver : general_solvers(width)) {
                    const Solution solution = solver(trial, Library::Ours, Library::Ours, A, B);
                    trial.require(solution.info == p + 1, "info is " + describe(solution.info));
                    // gtsv eliminates in B as it goes.
                    if (solver != by_gtsv) {
                        trial.compare(solution.X, B);
                    }
                }
                const Operand a = place_band(trial, A, width);
                const Pivots ipiv(n);
                trial.call_lapack("?gbtrf", n, n, width, width, a, a.stride(), ipiv);
                const Dense X = trial.matrix(n, 2, {}, Data::Fractions);
                const double error =
                    backward_error(trial.precision(), A, X, band_lu_product(trial.result(a), ipiv, X));
                trial.require(error <= 4, "the factors are off by " + describe(Value(error)));
            }
        }
        trial.require_no_flags();
    });
}

TEST(Compact, PivotTiesGoToTheFirstRow)
{
    for_each_fortran_trial(1, [](Trial& trial) {
        for (const int width : widths) {
            const int n = 2 * width + 50;
            Dense A(n, n, {width, 1});
            A.for_each([&](int i, int j) { A(i, j) = i < j ? 0 : trial.random().among({-1, 1}); });
            const Operand a = place_band(trial, A, width);
            const Pivots ipiv(n);
            ASSERT_EQ(trial.call_lapack("?gbtrf", n, n, width, 1, a, a.stride(), ipiv), 0);
            for (int i = 0; i < n; ++i) {
                ASSERT_EQ(ipiv[i], i + 1);
            }
        }
    });
}

TEST(Compact, NaNAndInfEndWithPivotsInTheBand)
{
    for_each_fortran_trial(2, [](Trial& trial) {
        for (const int width : widths) {
            const int n = 2 * width + 50;
            for (const double special : {not_a_number, infinity}) {
                Dense A = regular_band(trial, n, n, {width, width});
                const int rarity = trial.random().among({1, 5, n * width});
                A.for_each(
                    [&](int i, int j) { A(i, j) = trial.random().one_in(rarity) ? special : A(i, j); });
                A(n / 2, n / 2) = special;
                for (const Solver solver : general_solvers(width)) {
                    const Solution solution = solver(trial, Library::Ours, Library::Ours, A,
                                                     trial.matrix(n, trial.random().among({1, 7})));
                    trial.require(solution.info >= 0 && solution.info <= n, "info is out of range");
                    trial.require(solution.info > 0 || !std::isnan(special) ||
                                      !std::isfinite(frobenius_norm(solution.X)),
                                  "the NaN has vanished");
                }
            }
        }
    });
}

TEST(Compact, SubnormalAndHugePivotsAreDividedBy)
{
    for_each_fortran_trial(2, [](Trial& trial) {
        for (const int width : widths) {
            const int n = width + 30;
            // Few eighths, so that products and quotients are exact and rows stay in place.
            Dense L = scaled(1.0 / 8, trial.matrix(n, n, {width, 0}));
            L.for_each(
                [&](int i, int j) { L(i, j) = i == j ? 1 : (i == j + 1 || i == j + width ? L(i, j) : 0); });
            for (const double scale : extreme_scales(trial.precision())) {
                const Dense A = scaled(scale, band_product(L, op('C', L)));
                const Dense X = trial.matrix(n, trial.random().among({1, 7}));
                for (const auto& solvers : {general_solvers(width), definite_solvers(width)}) {
                    for (const Solver solver : solvers) {
                        trial.compare(solver(trial, Library::Ours, Library::Ours, A, product(A, X)).X, X);
                    }
                }
            }
        }
        trial.require_no_flags();
    });
}

} // namespace
} // namespace morse::test
