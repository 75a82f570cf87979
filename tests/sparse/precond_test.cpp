// The stored forms, each preconditioner against its definition, and the defaults.
#include <gtest/gtest.h>
#include <numeric>

#include "support.hpp"
#include "support/dense.hpp"

namespace morse::test {
namespace {

constexpr Precision d{'d'};
constexpr Precision z{'z'};
constexpr int multigrid = MORSE_SPARSE_PRECOND_MULTIGRID;

constexpr int preconditioners[] = {
    MORSE_SPARSE_PRECOND_JACOBI,  MORSE_SPARSE_PRECOND_BLOCK_JACOBI, MORSE_SPARSE_PRECOND_ILU0,
    MORSE_SPARSE_PRECOND_IC0,     MORSE_SPARSE_PRECOND_PARILU,       MORSE_SPARSE_PRECOND_PARIC,
    MORSE_SPARSE_PRECOND_PARILUT, MORSE_SPARSE_PRECOND_MULTIGRID,    MORSE_SPARSE_PRECOND_ILUT};

morse_sparse_options with(int precond)
{
    return options_for(MORSE_SPARSE_AUTO, precond);
}

void expect_close(const Values& found, const Values& wanted, double tolerance)
{
    EXPECT_LE(distance(found, wanted), tolerance * length(wanted));
}

/// Returns the iterations.
std::int64_t solves(const Sparse& A, const morse_sparse_options& options, const Values& b)
{
    const Solved solved = A.solve(b, options);
    EXPECT_EQ(solved.status, MORSE_SPARSE_SUCCESS) << morse_sparse_message();
    EXPECT_LE(A.entries.residual(b, solved.x), tolerance(A.precision));
    return solved.iterations;
}

std::int64_t solves(const Sparse& A, const morse_sparse_options& options)
{
    return solves(A, options, A.entries.times(random_values(A.precision, A.entries.rows)));
}

struct Box {
    int sides[3];
    double contrast = 1; ///< The conductivity of every other patch.
    double wind = 0;     ///< Along each axis, upwinded.
    double boundary = 1; ///< The conductance to zero outside. Without it the matrix is singular.
    int scramble = 1;    ///< Unknown i is number scramble * i, modulo their count.
};

/// Finite volumes.
Entries diffusion(const Box& box)
{
    const int n = box.sides[0] * box.sides[1] * box.sides[2];
    const int strides[] = {1, box.sides[0], box.sides[0] * box.sides[1]};
    const auto number = [&](int i) { return static_cast<int>(std::int64_t{i} * box.scramble % n); };
    const auto conductivity = [&](int i) {
        return i % box.sides[0] / 7 % 2 + i / strides[1] % box.sides[1] / 7 % 2 == 2 ? box.contrast : 1;
    };
    Entries A{n, n, {}, {}, {}};
    for (int i = 0; i < n; ++i) {
        double diagonal = 0;
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int step = 2 * (face % 2) - 1;
            const int place = i / strides[axis] % box.sides[axis] + step;
            const double inflow = step < 0 ? box.wind : 0;
            if (place >= 0 && place < box.sides[axis]) {
                const int j = i + step * strides[axis];
                const double flux = std::min(conductivity(i), conductivity(j)) + inflow;
                A.add(number(i), number(j), -flux);
                diagonal += flux;
            } else if (box.sides[axis] > 1) {
                diagonal += box.boundary + inflow;
            }
        }
        A.add(number(i), number(i), diagonal);
    }
    return A;
}

/// Entry (i, j) is multiplied by row(i) column(j).
template <class Row, class Column>
Entries scaled(Entries A, const Row& row, const Column& column)
{
    for (std::size_t k = 0; k < A.values.size(); ++k) {
        A.values[k] *= row(A.row[k]) * column(A.col[k]);
    }
    return A;
}

Entries scaled(const Entries& A, double factor)
{
    return scaled(
        A, [=](int) { return factor; }, [](int) { return 1; });
}

/// Bands, scattered near and far columns, a dense row and empty ones: every form of slice.
Entries motley_matrix(Precision precision)
{
    Random random(5);
    Entries A{203, 70001, {}, {}, {}};
    for (int i = 0; i < A.rows; ++i) {
        const int kind = i / 16 % 5;
        const int usual = kind == 4 ? 0 : random.between(2, 5);
        for (int k = 0, count = i == 55 ? 900 : usual; k < count; ++k) {
            A.add(i, kind == 0 ? i + 40 * k : random.between(0, kind == 1 ? 3000 : A.cols - 1), 0);
        }
    }
    A.values = random_values(precision, static_cast<int>(A.values.size()));
    return A;
}

TEST(Precond, EveryFormOfSliceMultipliesAndIgnoresItsPadding)
{
    for (const Precision precision : precisions) {
        const Sparse A(precision, motley_matrix(precision));
        Values x(A.entries.cols, not_a_number);
        for (const int j : A.entries.col) {
            x[j] = j % 17 - 8;
        }
        expect_close(A.times(x), A.entries.times(x), 20 * precision.epsilon());
        const Values y = random_values(precision, A.entries.rows);
        expect_close(A.times(y, 'C'), A.entries.times(y, 'C'), 20 * precision.epsilon());
    }
}

/// Gaussian elimination that keeps to A's entries in the diagonal blocks. With `fills`, to those blocks.
Values textbook_solve(const Entries& A, int block, bool fills, Values x)
{
    const int n = A.rows;
    Dense F(n, n);
    for (std::size_t k = 0; k < A.values.size(); ++k) {
        F(A.row[k], A.col[k]) = A.row[k] / block == A.col[k] / block ? A.values[k] : 0;
    }
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < i; ++k) {
            if (F(i, k) == 0.0) {
                continue;
            }
            F(i, k) /= F(k, k);
            for (int j = k + 1; j < n; ++j) {
                F(i, j) -= fills || F(i, j) != 0.0 ? F(i, k) * F(k, j) : 0;
            }
            x[i] -= F(i, k) * x[k];
        }
    }
    for (int i = n - 1; i >= 0; --i) {
        for (int j = i + 1; j < n; ++j) {
            x[i] -= F(i, j) * x[j];
        }
        x[i] /= F(i, i);
    }
    return x;
}

TEST(Precond, EachIsItsTextbookForm)
{
    for (const Precision precision : precisions) {
        for (const double wind : {0.0, 0.25}) {
            const Sparse A(precision, grid_matrix(precision, {.width = 13, .height = 7, .wind = wind}));
            const int n = A.entries.rows;
            const Values r = random_values(precision, n);
            const auto expect_gives = [&](const morse_sparse_options& options, const Values& wanted) {
                SCOPED_TRACE(precision.spell("? ") + morse_sparse_precond_name(options.precond));
                expect_close(A.precondition(r, options), wanted, 2000 * precision.epsilon());
            };
            morse_sparse_options options = with(MORSE_SPARSE_PRECOND_BLOCK_JACOBI);
            options.block_size = 23;
            options.reordering = wind != 0 ? MORSE_SPARSE_ON : MORSE_SPARSE_OFF;
            expect_gives(options, textbook_solve(A.entries, 23, true, r));

            const Values incomplete = textbook_solve(A.entries, n, false, r);
            for (int precond = MORSE_SPARSE_PRECOND_ILU0; precond <= MORSE_SPARSE_PRECOND_PARIC; ++precond) {
                options = with(precond);
                options.scaling = precond % 2 == 0 ? MORSE_SPARSE_ON : MORSE_SPARSE_OFF;
                if (wind == 0 || precond % 2 == 0) {
                    expect_gives(options, incomplete);
                }
            }
        }
    }
}

TEST(Precond, ThresholdFormsAreExactWithRoomForAllFill)
{
    for (const Precision precision : precisions) {
        const Sparse A(precision, grid_matrix(precision, {.width = 9, .height = 7, .wind = 0.25}));
        const Values r = random_values(precision, A.entries.rows);
        for (const int precond : {MORSE_SPARSE_PRECOND_PARILUT, MORSE_SPARSE_PRECOND_ILUT}) {
            morse_sparse_options options = with(precond);
            options.fill = 1e5;
            options.sweeps = 10;
            expect_close(A.entries.times(A.precondition(r, options)), r, 100 * precision.epsilon());
        }
    }
}

/// A morse_sparse_apply in double complex, whose context is the columns of a square matrix.
int apply_dense(void* context, char trans, const void* in, void* out)
{
    const Values& M = *static_cast<const Values*>(context);
    const auto n = static_cast<std::size_t>(std::lround(std::sqrt(M.size())));
    for (std::size_t i = 0; i < n; ++i) {
        Value sum = 0;
        for (std::size_t j = 0; j < n; ++j) {
            sum += times(trans == 'N' ? M[i + j * n] : std::conj(M[j + i * n]),
                         static_cast<const Value*>(in)[j]);
        }
        static_cast<Value*>(out)[i] = sum;
    }
    return 0;
}

TEST(Precond, QmrGetsTheTrueAdjoint)
{
    const Sparse A(z, scaled(grid_matrix(z, {.width = 13, .height = 11, .wind = 0.25}), -1));
    const int n = A.entries.rows;
    Values identity(static_cast<std::size_t>(n) * n);
    for (int i = 0; i < n; ++i) {
        identity[i + i * n] = 1;
    }
    const Values b = random_values(z, n);
    for (const int precond : preconditioners) {
        SCOPED_TRACE(morse_sparse_precond_name(precond));
        morse_sparse_options options = options_for(MORSE_SPARSE_QMR, precond);
        options.max_iterations = 3;
        options.rtol = 1e-14;
        options.fill = precond == MORSE_SPARSE_PRECOND_ILUT ? 2 : 0;
        options.matching = precond == MORSE_SPARSE_PRECOND_PARILU ? MORSE_SPARSE_ON : MORSE_SPARSE_AUTO;
        Values M = A.precondition(identity, options);
        const Solved ours = A.solve(b, options);
        options.precond = MORSE_SPARSE_PRECOND_CALLBACK;
        options.preconditioner = apply_dense;
        options.preconditioner_context = &M;
        EXPECT_LT(ours.residual, 1);
        expect_close(ours.x, A.solve(b, options).x, precond == multigrid ? 1e-5 : 1e-10);
    }
}

TEST(Precond, NewValuesGiveWhatAFreshSetUpDoes)
{
    for (const Precision precision : precisions) {
        const Entries old = grid_matrix(precision);
        const Sparse fresh(precision, scaled(old, 4));
        const Values r = random_values(precision, old.rows);
        for (const int precond : preconditioners) {
            SCOPED_TRACE(precision.spell("? ") + morse_sparse_precond_name(precond));
            morse_sparse_options options = with(precond);
            options.reordering = precision.is_single() ? MORSE_SPARSE_ON : MORSE_SPARSE_OFF;
            const Sparse A(precision, old);
            A.precondition(r, options);
            ASSERT_EQ(call(precision, "update", A.handle, Packed(precision, fresh.entries.values).data()), 0);
            // The threshold forms keep a pattern, or a scaling, of the old values.
            expect_close(A.precondition(r, options), fresh.precondition(r, options),
                         precond == MORSE_SPARSE_PRECOND_PARILUT || precond == MORSE_SPARSE_PRECOND_ILUT
                             ? 1e-2
                             : 1e-5);
        }
    }
}

TEST(Precond, MultigridIsSymmetricAtAnyScale)
{
    const Entries entries = diffusion({.sides = {37, 29, 1}, .contrast = 64});
    const Values u = random_values(d, entries.rows, 1);
    const Values v = random_values(d, entries.rows, 2);
    const Values Mu = Sparse(d, entries).precondition(u, with(multigrid));
    const Values Mv = Sparse(d, entries).precondition(v, with(multigrid));
    const auto dot = [](const Values& x, const Values& y) {
        return std::inner_product(x.begin(), x.end(), y.begin(), Value());
    };
    EXPECT_LT(std::abs(dot(v, Mu) - dot(u, Mv)), 1e-6 * length(u) * length(Mv));
    for (const double factor : {-0x1p-600, 0x1p600}) {
        Values found = Sparse(d, scaled(entries, factor)).precondition(u, with(multigrid));
        std::transform(found.begin(), found.end(), found.begin(), [=](Value x) { return x * factor; });
        expect_close(found, Mu, 1e-12);
    }
    const Sparse A(d, entries);
    const Values zero(entries.rows);
    EXPECT_EQ(A.precondition(zero, with(multigrid)), zero);
    EXPECT_FALSE(is_finite(A.precondition(Values(entries.rows, not_a_number), with(multigrid))[0]));
    expect_close(A.precondition(u, with(multigrid)), Mu, 1e-12);
}

TEST(Precond, MultigridInEveryPrecisionAndOnHardCoefficients)
{
    const morse_sparse_options cg = options_for(MORSE_SPARSE_CG, multigrid);
    for (const Precision precision : precisions) {
        EXPECT_LE(solves(Sparse(precision, diffusion({.sides = {61, 47, 1}})), cg), 18);
    }
    // Single precision alone could not tell these patches' constants from a null space.
    const Sparse islands(d, diffusion({.sides = {61, 47, 1}, .contrast = 1e8}));
    EXPECT_LE(solves(islands, cg), 40);
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {61, 47, 1}, .boundary = 0})), cg), 22);
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {61, 47, 1}, .boundary = 1e30})), cg), 22);
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {3001, 1, 1}})), cg, Values(3001, 1)), 60);
}

TEST(Precond, MultigridSeesThroughAScalingOfRowsAndColumns)
{
    const auto one = [](int) { return 1.0; };
    const auto wild = [](int i) { return std::ldexp(1.0, i * 37 % 101 % 9); };
    const auto signed_wild = [&](int i) { return i % 7 == 0 ? -wild(i) : wild(i); };
    const Entries A = diffusion({.sides = {61, 47, 1}, .contrast = 3});
    for (const Precision precision : precisions) {
        for (const Entries& B : {scaled(A, wild, wild), scaled(A, signed_wild, one), scaled(A, one, wild)}) {
            EXPECT_LE(solves(Sparse(precision, B), with(multigrid)), 18);
        }
    }
    // A Laplacian of the usual sign, with rows of the identity for its boundary.
    Entries bounded = scaled(
        diffusion({.sides = {61, 147, 1}}), [](int i) { return i < 61 ? 0 : -3600; }, one);
    for (int i = 0; i < 61; ++i) {
        bounded.add(i, i, 1);
    }
    EXPECT_LE(solves(Sparse(d, bounded), options_for()), 12);
}

TEST(Precond, MatchingFindsTheDiagonal)
{
    for (const Precision precision : precisions) {
        Entries shifted = scaled(
            grid_matrix(precision, {.wind = 0.25}), [](int i) { return std::ldexp(1.0, i % 5); },
            [](int j) { return std::ldexp(1.0, j % 23); });
        for (int& i : shifted.row) {
            i = (i + 100) % shifted.rows;
        }
        const Sparse A(precision, shifted);
        EXPECT_LE(solves(A, with(MORSE_SPARSE_PRECOND_ILU0)), 20);
        EXPECT_LE(solves(A, options_for()), 20);
        for (const int precond : {MORSE_SPARSE_PRECOND_JACOBI, MORSE_SPARSE_PRECOND_BLOCK_JACOBI,
                                  MORSE_SPARSE_PRECOND_ILU0, MORSE_SPARSE_PRECOND_PARILUT, multigrid}) {
            morse_sparse_options options = with(precond);
            options.matching = MORSE_SPARSE_OFF;
            EXPECT_EQ(A.solve(Values(shifted.rows, 1), options).status, MORSE_SPARSE_ZERO_PIVOT);
        }
    }
    // The heaviest entry of each row is not the best choice, and no order helps the second matrix.
    const Sparse greedy(d, {3, 3, {0, 0, 1, 1, 2, 2}, {0, 1, 0, 2, 1, 2}, {8, 4, 16, 1, 1, 2}});
    morse_sparse_options jacobi = with(MORSE_SPARSE_PRECOND_JACOBI);
    jacobi.matching = MORSE_SPARSE_ON;
    expect_close(greedy.precondition({4, 16, 2}, jacobi), {1, 1, 1}, 1e-15);
    const Sparse singular(d, {3, 3, {0, 1, 2, 2, 2}, {0, 0, 0, 1, 2}, {1, 2, 3, 4, 5}});
    EXPECT_EQ(singular.solve({1, 1, 1}).status, MORSE_SPARSE_ZERO_PIVOT);
}

TEST(Precond, MatchingFindsTheLargestProductBehindAScaling)
{
    // The ones are the best diagonal. Scaling the columns leaves it so, and misleads every greedy start.
    constexpr int n = 3001;
    Random random(5);
    std::vector<int> exponents(n);
    std::ranges::generate(exponents, [&] { return random.between(-20, 20); });
    Entries A{n, n, {}, {}, {}};
    for (int i = 0; i < n; ++i) {
        const int best = 7 * i % n;
        A.add(i, best, std::ldexp(1.0, exponents[best]));
        for (int k = 0; k < 4; ++k) {
            const int j = (best + 700 * k + random.between(1, 700)) % n;
            A.add(i, j, std::ldexp(0.001 * random.between(900, 999), exponents[j]));
        }
    }
    morse_sparse_options options = with(MORSE_SPARSE_PRECOND_JACOBI);
    options.matching = MORSE_SPARSE_ON;
    options.scaling = MORSE_SPARSE_OFF;
    Values wanted;
    for (const int exponent : exponents) {
        wanted.emplace_back(std::ldexp(1.0, -exponent));
    }
    EXPECT_TRUE(Sparse(d, A).precondition(Values(n, 1), options) == wanted);
}

TEST(Precond, IncompleteCholeskyShiftsAwayANegativePivot)
{
    // Kershaw's matrix is positive definite, but the last pivot of IC(0) is not.
    const Sparse A(d, {4,
                       4,
                       {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3},
                       {0, 1, 3, 0, 1, 2, 1, 2, 3, 0, 2, 3},
                       {3, -2, 2, -2, 3, -2, -2, 3, -2, 2, -2, 3}});
    EXPECT_LE(solves(A, options_for(MORSE_SPARSE_CG, MORSE_SPARSE_PRECOND_IC0)), 4);
    EXPECT_LE(solves(A, options_for(MORSE_SPARSE_CG, MORSE_SPARSE_PRECOND_PARIC)), 4);
}

TEST(Precond, DefaultsFollowTheMatrix)
{
    const auto expect_uses = [](const Entries& entries, int method, int precond) {
        const Values b = random_values(d, entries.rows);
        const Solved solved = Sparse(d, entries).solve(b);
        EXPECT_LE(entries.residual(b, solved.x), tolerance(d)) << morse_sparse_message();
        EXPECT_STREQ(morse_sparse_method_name(solved.method), morse_sparse_method_name(method));
        EXPECT_STREQ(morse_sparse_precond_name(solved.precond), morse_sparse_precond_name(precond));
    };
    const Entries elliptic = diffusion({.sides = {33, 31, 1}});
    const auto alternate = [](int i) { return 1 - 2 * (i % 2); };
    expect_uses(elliptic, MORSE_SPARSE_CG, multigrid);
    expect_uses(scaled(elliptic, -1), MORSE_SPARSE_CG, multigrid);
    expect_uses(scaled(elliptic, alternate, alternate), MORSE_SPARSE_CG, MORSE_SPARSE_PRECOND_IC0);
    expect_uses(grid_matrix(d, {.shift = 9}), MORSE_SPARSE_CG, MORSE_SPARSE_PRECOND_JACOBI);
    expect_uses(diffusion({.sides = {33, 31, 1}, .wind = 20}), MORSE_SPARSE_BICGSTAB, multigrid);

    Entries central = elliptic;
    for (std::size_t k = 0; k < central.values.size(); ++k) {
        const int distance = central.col[k] - central.row[k];
        central.values[k] += std::abs(distance) == 1 ? 4 * distance : -distance / 11;
    }
    expect_uses(central, MORSE_SPARSE_IDR, multigrid);
    Entries one_way = elliptic;
    one_way.add(777, 778, -0.001);
    expect_uses(one_way, MORSE_SPARSE_BICGSTAB, multigrid);
    EXPECT_LE(solves(Sparse(d, diagonal_matrix({2, 0, -3})), options_for()), 3);
    Entries waves = elliptic;
    for (int i = 0; i < waves.rows; ++i) {
        waves.add(i, i, -3.1);
    }
    expect_uses(waves, MORSE_SPARSE_GMRES, MORSE_SPARSE_PRECOND_ILUT);
}

TEST(Precond, DefaultsDoNotTryEverythingOnAToleranceBelowRounding)
{
    for (const Precision precision : precisions) {
        const Sparse A(precision, diffusion({.sides = {33, 31, 1}}));
        morse_sparse_options options = options_for();
        options.rtol = 1e-25;
        const Solved solved = A.solve(random_values(precision, A.entries.rows), options);
        EXPECT_EQ(solved.status, MORSE_SPARSE_STAGNATION);
        EXPECT_EQ(solved.precond, multigrid);
        EXPECT_LT(solved.residual, precision.is_single() ? 1e-5 : 1e-13);
    }
}

TEST(Precond, DefaultsGiveASystemWithNoSolutionItsBestFit)
{
    for (const Precision precision : {Precision{'s'}, z}) {
        for (const bool has_flow : {false, true}) {
            // Its columns sum to zero, so b's mean is out of reach.
            Entries A = diffusion({.sides = {33, 31, 1}, .boundary = 0});
            for (int i = 1; has_flow && i < A.rows; ++i) {
                A.add(i, i - 1, -0.125);
                A.add(i - 1, i - 1, 0.125);
            }
            Values b = random_values(precision, A.rows);
            std::ranges::for_each(b, [](Value& value) { value += 0.25; });
            const double least = std::abs(std::reduce(b.begin(), b.end())) / std::sqrt(A.rows) / length(b);
            const Solved solved = Sparse(precision, A).solve(b);
            EXPECT_EQ(solved.status, MORSE_SPARSE_STAGNATION);
            EXPECT_NE(std::string(morse_sparse_message()).find("no solution"), std::string::npos);
            EXPECT_EQ(solved.precond, multigrid);
            EXPECT_NEAR(A.residual(b, solved.x), least, 1e-3 * least);
        }
    }
}

TEST(Precond, EveryFormOfSliceServesALargeHermitianMatrix)
{
    // Its 12 MiB of values are stored by half. Gaps, and rows unlike the rest, leave slices that cannot
    // share.
    for (const auto& [precision, n] : {std::pair(Precision{'s'}, 60013), {z, 15013}}) {
        std::vector<std::int32_t> starts = {0};
        std::vector<std::int32_t> columns;
        Values values;
        for (int i = 0; i < n; ++i) {
            for (int k = -30; k <= 30; ++k) {
                const int j = i + k * std::abs(k);
                if (j >= 0 && j < n && (k == 0 || (i + j) % 29 != 0)) {
                    columns.push_back(j);
                    values.emplace_back(k == 0 ? 640 : (i + j) % 7 - 3, precision.is_complex() ? k % 3 : 0);
                }
            }
            for (int far = 1000; i % 1000 == 0 && i < 5000 && far < 9000; far += 10) {
                columns.push_back(i + far);
                values.emplace_back(0);
            }
            starts.push_back(static_cast<int>(columns.size()));
        }
        Sparse A(precision);
        A.entries.rows = A.entries.cols = n;
        ASSERT_EQ(call(precision, "csr", &A.handle, std::int64_t{n}, std::int64_t{n}, starts.data(),
                       columns.data(), Packed(precision, values).data(), 0),
                  0);
        const Values b = random_values(precision, n);
        const Solved solved = A.solve(b);
        EXPECT_EQ(solved.method, MORSE_SPARSE_CG);
        expect_close(A.times(solved.x), b, tolerance(precision));
    }
}

TEST(Precond, AStoredZeroIsNoEntryInALongRow)
{
    Entries A{2, 99, {}, {}, {}};
    for (int j = 0; j < A.cols; ++j) {
        A.add(0, j, j);
    }
    Values x(A.cols, 1);
    x[0] = not_a_number;
    EXPECT_EQ(Sparse(d, A).times(x), (Values{49 * 99, 0}));
}

TEST(LargePrecond, MultigridsIterationsDoNotGrow)
{
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {17, 13, 11}})), options_for()), 16);
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {37, 31, 29}})), options_for()), 19);
    EXPECT_LE(solves(Sparse(d, diffusion({.sides = {191, 173, 1}, .scramble = 7919})), options_for()), 30);
    const Sparse windy(d, diffusion({.sides = {131, 127, 1}, .wind = -0.5}));
    EXPECT_LE(solves(windy, options_for()), 22);
    EXPECT_LE(solves(windy, options_for(MORSE_SPARSE_QMR)), 40);
}

TEST(Precond, AShallowFlowNeedsNoCoarseLevel)
{
    for (const Precision precision : precisions) {
        const Sparse A(precision, diffusion({.sides = {17, 13, 11}, .wind = 2}));
        EXPECT_LE(solves(A, options_for()), 8);
        EXPECT_LE(solves(A, options_for(MORSE_SPARSE_QMR)), 15);
    }
    // The finest level alone is slow here, and leaves most of a small limit to the others.
    morse_sparse_options options = options_for();
    options.max_iterations = 21;
    solves(Sparse(d, diffusion({.sides = {61, 47, 1}, .contrast = 1000, .wind = 0.01})), options);
}

TEST(LargePrecond, ThreadsSolveWithTheSameFactors)
{
    // Many copies of one small matrix make the levels wide.
    Entries A = diffusion({.sides = {5, 2, 1}, .wind = 1});
    const int copies = 1500;
    const Entries part = A;
    A = {copies * part.rows, copies * part.rows, {}, {}, {}};
    const Values r = random_values(d, part.rows);
    const Values answer = textbook_solve(part, part.rows, false, r);
    Values all_r;
    Values wanted;
    for (int first = 0; first < A.rows; first += part.rows) {
        for (std::size_t k = 0; k < part.values.size(); ++k) {
            A.add(first + part.row[k], first + part.col[k], part.values[k]);
        }
        all_r.insert(all_r.end(), r.begin(), r.end());
        wanted.insert(wanted.end(), answer.begin(), answer.end());
    }
    const Sparse whole(d, A);
    // Some copies lie across two of ParILU's runs of rows, and need its sweeps.
    for (const int precond : {MORSE_SPARSE_PRECOND_ILU0, MORSE_SPARSE_PRECOND_PARILU}) {
        expect_close(whole.precondition(all_r, with(precond)), wanted, 1e-14);
        EXPECT_LE(solves(whole, options_for(MORSE_SPARSE_QMR, precond)), 10);
    }
}

TEST(LargePrecond, ADenseRowAndColumnCostNoMore)
{
    Entries arrow = diffusion({.sides = {20011, 1, 1}, .contrast = 3});
    for (int i = 0; i < arrow.rows; ++i) {
        arrow.add(0, i, -0.5);
        arrow.add(i, 0, -0.5);
        arrow.add(i, i, i == 0 ? arrow.rows : 1);
    }
    const Sparse A(d, arrow);
    for (const int precond : preconditioners) {
        EXPECT_LE(solves(A, with(precond)), 100) << morse_sparse_precond_name(precond);
    }
}

} // namespace
} // namespace morse::test
