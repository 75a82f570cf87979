// Input, every method, and every way to fail. Solver.* and Eigen.* also run on GPUs.
#include <algorithm>
#include <cfenv>
#include <gtest/gtest.h>
#include <numbers>

#include "support.hpp"

namespace morse::test {
namespace {

constexpr Precision d{'d'};
constexpr int none = MORSE_SPARSE_PRECOND_NONE;
constexpr int jacobi = MORSE_SPARSE_PRECOND_JACOBI;
constexpr std::int64_t one = 1;

constexpr int krylov_methods[] = {MORSE_SPARSE_CG,    MORSE_SPARSE_BICGSTAB, MORSE_SPARSE_CGS,
                                  MORSE_SPARSE_QMR,   MORSE_SPARSE_TFQMR,    MORSE_SPARSE_IDR,
                                  MORSE_SPARSE_GMRES, MORSE_SPARSE_MINRES};

bool needs_hermitian(int method)
{
    return method == MORSE_SPARSE_CG || method == MORSE_SPARSE_MINRES || method == MORSE_SPARSE_BLOCK_CG;
}

std::string label(Precision precision, const morse_sparse_options& options)
{
    return precision.spell("? ") + morse_sparse_method_name(options.method) + " " +
           morse_sparse_precond_name(options.precond);
}

bool message_has(const char* words)
{
    return std::string(morse_sparse_message()).find(words) != std::string::npos;
}

/// Checks each column's residual, and the one that is reported.
Solved expect_solves(const Sparse& A, const Values& B, const morse_sparse_options& options)
{
    SCOPED_TRACE(label(A.precision, options));
    const int n = A.entries.rows;
    Solved solved = A.solve(B, options);
    EXPECT_EQ(solved.status, MORSE_SPARSE_SUCCESS) << morse_sparse_message();
    EXPECT_EQ(solved.converged, std::ssize(B) / n);
    double worst = 0;
    for (int j = 0; j < solved.converged; ++j) {
        const double residual = A.entries.residual(column(B, n, j), column(solved.x, n, j));
        EXPECT_LE(residual, tolerance(A.precision)) << "column " << j;
        worst = std::max(worst, residual);
    }
    EXPECT_NEAR(solved.residual, worst, 100 * A.precision.epsilon());
    return solved;
}

struct History {
    std::vector<double> residuals;
    std::int64_t last_wanted = INT64_MAX;

    morse_sparse_options watch(morse_sparse_options options)
    {
        options.monitor_context = this;
        options.monitor = [](void* context, std::int64_t /*column*/, std::int64_t iteration,
                             double residual) {
            History& self = *static_cast<History*>(context);
            EXPECT_EQ(iteration, std::ssize(self.residuals));
            self.residuals.push_back(residual);
            return iteration >= self.last_wanted ? 1 : 0;
        };
        return options;
    }
};

// Input

Entries random_entries(Precision precision, int rows, int cols, int count)
{
    Random random(static_cast<std::uint64_t>(count));
    Entries A{rows, cols, {}, {}, {}};
    for (int k = 0; k < count; ++k) {
        const int i = random.between(0, rows - 1);
        const int j = random.between(0, cols - 1);
        const int real = random.between(-4, 4);
        A.add(i, j, Value(real, precision.is_complex() ? random.between(-4, 4) : 0));
    }
    return A;
}

/// Makes the handle from compressed lines, in which the entries keep their order. Returns the values as
/// given.
Values compress(Sparse& A, bool by_rows, bool is_wide, int base)
{
    const Entries& given = A.entries;
    std::vector<std::int32_t> starts = {base};
    std::vector<std::int32_t> indices;
    Values values;
    for (int line = 0; line < (by_rows ? given.rows : given.cols); ++line) {
        for (std::size_t k = 0; k < given.values.size(); ++k) {
            if ((by_rows ? given.row : given.col)[k] == line) {
                indices.push_back((by_rows ? given.col : given.row)[k] + base);
                values.push_back(given.values[k]);
            }
        }
        starts.push_back(static_cast<int>(indices.size()) + base);
    }
    const std::vector<std::int64_t> wide(starts.begin(), starts.end());
    const std::string name = std::string(by_rows ? "csr" : "csc") + (is_wide ? "64" : "");
    EXPECT_EQ(call(A.precision, name.c_str(), &A.handle, std::int64_t{given.rows}, std::int64_t{given.cols},
                   is_wide ? static_cast<const void*>(wide.data()) : starts.data(), indices.data(),
                   Packed(A.precision, values).data(), base),
              MORSE_SPARSE_SUCCESS)
        << morse_sparse_message();
    return values;
}

void expect_products(const Sparse& A, double factor)
{
    for (const char trans : {'N', 'T', 'C'}) {
        const int n = trans == 'N' ? A.entries.cols : A.entries.rows;
        const Values x = random_entries(A.precision, 1, 1, n).values;
        Values expected = A.entries.times(x, trans);
        std::ranges::for_each(expected, [&](Value& y) { y *= factor; });
        EXPECT_EQ(A.times(x, trans), expected) << trans;
    }
}

TEST(SparseInput, EveryFormGivesTheSameMatrixAndTakesNewValues)
{
    for (const Precision precision : precisions) {
        for (const Entries& entries :
             {random_entries(precision, 37, 11, 300), random_entries(precision, 5, 41, 23),
              random_entries(precision, 3, 4, 0), random_entries(precision, 0, 2, 0),
              diagonal_matrix({1, 2, 3})}) {
            expect_products(Sparse(precision, entries), 1);
            for (int form = 0; form < 8; ++form) {
                SCOPED_TRACE(precision.spell("? form ") + std::to_string(form));
                Sparse A(precision);
                A.entries = entries;
                Values values = compress(A, form < 4, form % 4 < 2, form % 2);
                expect_products(A, 1);
                std::ranges::for_each(values, [](Value& value) { value *= -3; });
                EXPECT_EQ(call(precision, "update", A.handle, Packed(precision, values).data()), 0);
                expect_products(A, -3);
            }
        }
    }
}

TEST(SparseInput, BadIndicesAndValuesAreNamed)
{
    const auto create = [](std::vector<std::int32_t> starts, std::vector<std::int32_t> columns, double last,
                           int base) {
        const double values[] = {1, 2, last};
        morse_sparse_matrix* A = nullptr;
        const int status = morse_sparse_dcsr(&A, 2, 2, starts.data(), columns.data(), values, base);
        EXPECT_EQ(A == nullptr, status != 0);
        morse_sparse_destroy(A);
        return status;
    };
    EXPECT_EQ(create({1, 3, 4}, {1, 2, 2}, 3, 1), MORSE_SPARSE_SUCCESS);
    EXPECT_EQ(create({0, 2, 3}, {0, 1, 2}, 3, 0), MORSE_SPARSE_BAD_INDEX);
    EXPECT_STREQ(morse_sparse_message(), "entry 2 has the column index 2, outside 0 to 1");
    EXPECT_EQ(create({1, 3, 4}, {0, 1, 1}, 3, 1), MORSE_SPARSE_BAD_INDEX);
    EXPECT_EQ(create({1, 3, 4}, {INT32_MIN, 1, 1}, 3, 1), MORSE_SPARSE_BAD_INDEX);
    EXPECT_EQ(create({1, 3, 4}, {0, 1, 1}, 3, 0), MORSE_SPARSE_BAD_INDEX);
    EXPECT_EQ(create({0, 9, 3}, {0, 1, 1}, 3, 0), MORSE_SPARSE_BAD_INDEX);
    EXPECT_STREQ(morse_sparse_message(), "the pointers fall from 9 to 3 at row 1");
    EXPECT_EQ(create({1, 3, 4}, {1, 2, 1}, infinity, 1), MORSE_SPARSE_NOT_FINITE);
    EXPECT_STREQ(morse_sparse_message(), "the entry in row 2 and column 1 is NaN or Inf");
    EXPECT_EQ(create({0, 2, 3}, {0, 1, 1}, 3, 4), MORSE_SPARSE_BAD_ARGUMENT);

    const std::int32_t indices[] = {0, -1};
    const double values[] = {1, not_a_number};
    morse_sparse_matrix* refused = nullptr;
    EXPECT_EQ(morse_sparse_dcoo(&refused, 2, 2, 2, indices, indices, values, 0), MORSE_SPARSE_BAD_INDEX);
    const Sparse A(d, diagonal_matrix({2, 3}));
    EXPECT_EQ(morse_sparse_dupdate(A.handle, values), MORSE_SPARSE_NOT_FINITE);
    expect_products(A, 1);
}

TEST(SparseInput, BadArgumentsChangeNothing)
{
    const Sparse A(d, diagonal_matrix({2, 3}));
    const Sparse oblong(d, random_entries(d, 2, 3, 4));
    const Sparse callback(d, A.entries, 0);
    const double b[] = {1, 1};
    double x[] = {5, 5};
    const auto solve = [&](const Sparse& matrix, const morse_sparse_options& options, int ldb = 2) {
        return morse_sparse_dsolve(matrix.handle, &options, 1, b, ldb, x, 2, nullptr);
    };
    morse_sparse_options spoiled[7] = {};
    spoiled[0].method = 99;
    spoiled[1].precond = -1;
    spoiled[2].rtol = not_a_number;
    spoiled[3].restart = 1001;
    spoiled[4].max_iterations = -1;
    spoiled[5].precond = MORSE_SPARSE_PRECOND_CALLBACK;
    spoiled[6].method = MORSE_SPARSE_LOBPCG;
    for (const morse_sparse_options& options : spoiled) {
        EXPECT_EQ(solve(A, options), MORSE_SPARSE_BAD_ARGUMENT);
    }
    for (const int status :
         {solve(A, {}, 1), solve(oblong, {}), solve(Sparse(d), {}), solve(Sparse({'s'}, A.entries), {}),
          solve(callback, options_for(0, MORSE_SPARSE_PRECOND_ILU0)),
          morse_sparse_dupdate(callback.handle, b), morse_sparse_dmultiply(A.handle, 'X', 1, b, 2, x, 2),
          morse_sparse_deigen(A.handle, nullptr, nullptr, 3, x, x, 2, nullptr)}) {
        EXPECT_EQ(status, MORSE_SPARSE_BAD_ARGUMENT);
    }
    EXPECT_TRUE(x[0] == 5 && x[1] == 5);
    EXPECT_EQ(morse_sparse_status_name(MORSE_SPARSE_GPU_FAILED + 1), nullptr);
}

// Methods

TEST(Solver, EveryMethodInEveryPrecision)
{
    for (const Precision precision : precisions) {
        const Sparse hermitian(precision, grid_matrix(precision, {.shift = 0.5}));
        const Sparse general(precision,
                             grid_matrix(precision, {.shift = 0.5, .wind = 0.25, .is_shuffled = true}));
        const Values B = random_values(precision, 2 * general.entries.rows);
        std::feclearexcept(FE_ALL_EXCEPT);
        for (int method = MORSE_SPARSE_AUTO; method <= MORSE_SPARSE_BLOCK_CG; ++method) {
            for (const int precond : {none, jacobi, MORSE_SPARSE_PRECOND_ILU0}) {
                if (method != MORSE_SPARSE_ASYNC_JACOBI || precond == jacobi) {
                    expect_solves(needs_hermitian(method) ? hermitian : general, B,
                                  options_for(method, precond));
                }
            }
        }
        EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
    }
}

TEST(Solver, EveryPreconditioner)
{
    const Sparse A(d, grid_matrix(d, {.width = 41, .height = 23, .shift = 0}));
    const Values b = random_values(d, A.entries.rows);
    const std::int64_t plain = expect_solves(A, b, options_for(MORSE_SPARSE_BICGSTAB, none)).iterations;
    for (int precond = MORSE_SPARSE_PRECOND_BLOCK_JACOBI; precond <= MORSE_SPARSE_PRECOND_ILUT; ++precond) {
        if (precond != MORSE_SPARSE_PRECOND_CALLBACK) {
            EXPECT_LT(expect_solves(A, b, options_for(MORSE_SPARSE_BICGSTAB, precond)).iterations, plain);
        }
    }
}

TEST(Solver, TinyOrdersEndExactly)
{
    for (const int n : {1, 2, 3, 7}) {
        for (const Entries& entries :
             {grid_matrix(d, {.width = n, .height = 1}), diagonal_matrix(Values(n, 2))}) {
            const Sparse A(d, entries);
            for (const int method : krylov_methods) {
                EXPECT_LE(expect_solves(A, random_values(d, n), options_for(method, none)).iterations,
                          2 * n + 1);
            }
            expect_solves(A, random_values(d, 9 * n), options_for(MORSE_SPARSE_BLOCK_CG, none));
        }
    }
}

// The counts are those at which SciPy 1.17's iterates first have a true residual of 1e-8.
TEST(Solver, CountsAreSciPys)
{
    struct Count {
        int method;
        int plain;
        int with_jacobi;
    };
    for (const auto& [method, plain, with_jacobi] : {Count{MORSE_SPARSE_CG, 71, 70},
                                                     {MORSE_SPARSE_BICGSTAB, 46, 44},
                                                     {MORSE_SPARSE_CGS, 49, 45},
                                                     {MORSE_SPARSE_QMR, 78, 77},
                                                     {MORSE_SPARSE_TFQMR, 95, 91},
                                                     {MORSE_SPARSE_GMRES, 80, 78},
                                                     {MORSE_SPARSE_MINRES, 70, 69}}) {
        const Sparse A(
            d, grid_matrix(d, {.width = 31, .height = 27, .wind = needs_hermitian(method) ? 0 : 0.125}));
        Values b;
        for (int i = 0; i < A.entries.rows; ++i) {
            b.emplace_back(std::sin(i * i));
        }
        for (const auto& [precond, expected] : {std::pair(none, plain), std::pair(jacobi, with_jacobi)}) {
            const auto iterations =
                static_cast<double>(expect_solves(A, b, options_for(method, precond)).iterations);
            EXPECT_NEAR(iterations, expected, 0.1 * expected) << morse_sparse_method_name(method);
        }
    }
}

TEST(Solver, Callbacks)
{
    for (const Precision precision : {Precision{'s'}, Precision{'z'}}) {
        Values inverse(35);
        std::ranges::generate(inverse, [i = 0]() mutable { return 0.2 + 0.01 * (i++ % 5); });
        Sparse M(precision, diagonal_matrix(inverse));
        for (const int method : krylov_methods) {
            const Grid grid{.width = 7, .height = 5, .wind = needs_hermitian(method) ? 0 : 0.25};
            morse_sparse_options options = options_for(method);
            options.preconditioner = Sparse::apply;
            options.preconditioner_context = &M;
            M.calls = 0;
            const Values b = random_values(precision, 35);
            const Solved solved =
                expect_solves(Sparse(precision, grid_matrix(precision, grid), 0), b, options);
            EXPECT_EQ(solved.precond, MORSE_SPARSE_PRECOND_CALLBACK);
            EXPECT_GE(M.calls, solved.iterations);
            expect_solves(Sparse(precision, grid_matrix(precision, grid)), b, options);
        }
        for (const auto& [properties, method] : {std::pair(0, MORSE_SPARSE_BICGSTAB),
                                                 {MORSE_SPARSE_HERMITIAN, MORSE_SPARSE_MINRES},
                                                 {MORSE_SPARSE_DEFINITE, MORSE_SPARSE_CG}}) {
            EXPECT_EQ(expect_solves(Sparse(precision, M.entries, properties), inverse, options_for()).method,
                      method);
        }
    }
}

TEST(Solver, GuessesTolerancesAndScales)
{
    const Sparse A(d, grid_matrix(d));
    const int n = A.entries.rows;
    const Values b = random_values(d, n);
    morse_sparse_options options = options_for(MORSE_SPARSE_CG, jacobi);
    const Solved full = expect_solves(A, b, options);
    const Solved again = A.solve(b, options, full.x);
    EXPECT_TRUE(again.status == 0 && again.iterations == 0 && again.x == full.x);
    EXPECT_EQ(A.solve(Values(n), options, b).x, Values(n));

    for (const double scale : {1e-290, 1e290}) {
        Values scaled = b;
        std::ranges::for_each(scaled, [&](Value& value) { value *= scale; });
        EXPECT_EQ(expect_solves(A, scaled, options).iterations, full.iterations);
    }

    options.atol = 0.01;
    const Solved rough = A.solve(b, options);
    EXPECT_NEAR(rough.residual * length(b), 0.007, 0.003);
    options.atol = 0;
    EXPECT_LT(A.solve(b, options, rough.x).iterations, full.iterations);
    options.rtol = 1e-14;
    EXPECT_LE(A.entries.residual(b, A.solve(b, options).x), 1.2e-14);
}

TEST(Solver, SizesOfRestartsShadowsAndBlocks)
{
    const Sparse A(d, grid_matrix(d, {.shift = 0.02, .wind = 0.125}));
    const Values b = random_values(d, A.entries.rows);
    const auto count = [&](int method, int morse_sparse_options::*size, int value) {
        morse_sparse_options options = options_for(method, none);
        options.block_size = 57;
        options.*size = value;
        return expect_solves(A, b, options).iterations;
    };
    using Options = morse_sparse_options;
    EXPECT_LT(count(MORSE_SPARSE_GMRES, &Options::restart, 1000),
              count(MORSE_SPARSE_GMRES, &Options::restart, 2));
    EXPECT_LT(count(MORSE_SPARSE_IDR, &Options::shadow, 32), count(MORSE_SPARSE_IDR, &Options::shadow, 1));
    EXPECT_LT(count(MORSE_SPARSE_ASYNC_JACOBI, &Options::sweeps, 9),
              count(MORSE_SPARSE_ASYNC_JACOBI, &Options::sweeps, 1));
    EXPECT_LT(count(MORSE_SPARSE_ASYNC_JACOBI, &Options::overlap, 38),
              count(MORSE_SPARSE_ASYNC_JACOBI, &Options::overlap, 0));

    // A basis longer than one pass has terms for.
    Values spread;
    for (int i = 1; i <= 150; ++i) {
        spread.emplace_back(i * i);
    }
    morse_sparse_options unrestarted = options_for(MORSE_SPARSE_GMRES, none);
    unrestarted.restart = 150;
    EXPECT_LE(expect_solves(Sparse(d, diagonal_matrix(spread)), Values(150, 1), unrestarted).iterations, 150);
}

TEST(Solver, BlockCgSharesItsSpace)
{
    const Sparse A(d, grid_matrix(d, {.shift = 0}));
    const int n = A.entries.rows;
    Values B = random_values(d, 35 * n);
    std::copy_n(B.begin(), n, B.begin() + n);
    const Solved together = expect_solves(A, B, options_for(MORSE_SPARSE_BLOCK_CG, jacobi));
    EXPECT_LT(2 * together.iterations,
              expect_solves(A, column(B, n, 0), options_for(MORSE_SPARSE_CG, jacobi)).iterations);

    // A zero column and a spoiled one do not disturb the others.
    B.resize(4 * n);
    std::fill_n(B.begin(), n, 0);
    B[2 * n] = not_a_number;
    double residuals[4] = {};
    morse_sparse_options options = options_for(MORSE_SPARSE_BLOCK_CG);
    options.residuals = residuals;
    const Solved mixed = A.solve(B, options);
    EXPECT_EQ(mixed.status, MORSE_SPARSE_NOT_FINITE);
    EXPECT_EQ(mixed.converged, 3);
    EXPECT_TRUE(residuals[0] == 0 && residuals[1] <= 1e-8 && std::isnan(residuals[2]) &&
                residuals[3] <= 1e-8);
}

TEST(Solver, NewValuesAndPaddedColumnsInPlace)
{
    Sparse A(d, grid_matrix(d, {.width = 31, .height = 21, .is_shuffled = true}));
    const std::int64_t n = A.entries.rows;
    const Values B = random_values(d, static_cast<int>(2 * n + 3));
    for (const int precond : {MORSE_SPARSE_AUTO, jacobi, MORSE_SPARSE_PRECOND_ILU0}) {
        morse_sparse_options options = options_for(MORSE_SPARSE_AUTO, precond);
        options.reordering = MORSE_SPARSE_ON;
        for (const double wind : {0.0, 0.25}) {
            A.entries =
                grid_matrix(d, {.width = 31, .height = 21, .shift = wind, .wind = wind, .is_shuffled = true});
            EXPECT_EQ(call(d, "update", A.handle, Packed(d, A.entries.values).data()), 0);
            Packed X(d, B);
            EXPECT_EQ(
                call(d, "solve", A.handle, &options, 2 * one, X.data(), n + 3, X.data(), n + 3, nullptr), 0);
            const Values x = X.unpacked();
            EXPECT_TRUE(std::equal(B.begin() + n, B.begin() + n + 3, x.begin() + n));
            EXPECT_LE(A.entries.residual({B.end() - n, B.end()}, {x.end() - n, x.end()}), tolerance(d));
        }
    }
}

TEST(Solver, AppliesAPreconditioner)
{
    const Sparse A(d, diagonal_matrix({2, 4, 8}));
    EXPECT_EQ(A.precondition({2, 2, 2, 8, 8, 8}, options_for(0, jacobi)), (Values{1, 0.5, 0.25, 4, 2, 1}));
    EXPECT_EQ(A.precondition({1, 2, 3}, options_for(0, none)), (Values{1, 2, 3}));
    const Sparse chain(d, grid_matrix(d, {.width = 40, .height = 1, .wind = 0.25}));
    const Values r = random_values(d, 40);
    EXPECT_LT(chain.entries.residual(r, chain.precondition(r, options_for(0, MORSE_SPARSE_PRECOND_ILU0))),
              1e-5);
}

// Failures

TEST(Solver, KeepsTheBestIterateAtTheLimit)
{
    // Its residuals go up and down.
    Values diagonal;
    for (int i = 0; i < 90; ++i) {
        diagonal.emplace_back(std::pow(1.15, i));
    }
    const Sparse A(d, diagonal_matrix(diagonal));
    const Values b(90, 1);
    for (const int method : krylov_methods) {
        for (const int limit : {1, 14, 19, 25}) {
            morse_sparse_options options = options_for(method, none);
            options.max_iterations = limit;
            SCOPED_TRACE(label(d, options));
            History history;
            const Solved solved = A.solve(b, history.watch(options));
            EXPECT_EQ(solved.status, MORSE_SPARSE_ITERATION_LIMIT);
            EXPECT_EQ(solved.iterations, limit);
            EXPECT_EQ(std::ssize(history.residuals), limit + 1);
            EXPECT_NEAR(A.entries.residual(b, solved.x), std::ranges::min(history.residuals), 1e-6);
            EXPECT_NEAR(A.entries.residual(b, solved.x), solved.residual, 1e-9);
            EXPECT_EQ(A.solve(b, options).x, solved.x) << "a monitor changes nothing";
        }
    }
}

TEST(Solver, TheMonitorStopsIt)
{
    const Sparse A(d, grid_matrix(d));
    const Values B = random_values(d, 2 * A.entries.rows);
    for (int method = MORSE_SPARSE_AUTO; method <= MORSE_SPARSE_BLOCK_CG; ++method) {
        History history{{}, 3};
        const Solved solved = A.solve(B, history.watch(options_for(method, jacobi)));
        EXPECT_EQ(solved.status, MORSE_SPARSE_STOPPED) << method;
        EXPECT_EQ(solved.iterations, 3);
        EXPECT_LT(A.entries.residual(column(B, A.entries.rows, 0), column(solved.x, A.entries.rows, 0)), 1);
        EXPECT_LE(solved.residual, 1);
    }
}

TEST(Solver, AStopInAColumnsLastIterationSparesTheOthers)
{
    morse_sparse_options options = options_for(MORSE_SPARSE_CG, jacobi);
    options.monitor = [](void* /*context*/, std::int64_t column, std::int64_t iteration,
                         double /*residual*/) { return column == 0 && iteration == 1 ? 1 : 0; };
    const Solved solved = Sparse(d, diagonal_matrix({1, 4})).solve({1, 0, 0, 4}, options);
    EXPECT_EQ(solved.status, MORSE_SPARSE_STOPPED);
    EXPECT_EQ(solved.x, (Values{1, 0, 0, 0}));
}

TEST(Solver, ANanInTheGuessIsNoSolutionWhereTheMatrixIgnoresIt)
{
    EXPECT_EQ(
        Sparse(d, diagonal_matrix({1, 0, 2})).solve({1, 0, 2}, options_for(), {1, not_a_number, 1}).status,
        MORSE_SPARSE_NOT_FINITE);
}

TEST(Solver, EachTroubleHasItsStatus)
{
    const auto expect_status = [](int status, const char* words, const Entries& entries, const Values& b,
                                  const morse_sparse_options& options) {
        SCOPED_TRACE(label(d, options));
        const Solved solved = Sparse(d, entries).solve(b, options);
        EXPECT_EQ(solved.status, status);
        EXPECT_TRUE(message_has(words)) << morse_sparse_message();
        EXPECT_NEAR(entries.residual(b, solved.x), solved.residual, 1e-12);
        EXPECT_LE(solved.residual, 1);
    };
    Entries cycle{5, 5, {}, {}, {}};
    for (int i = 0; i < 5; ++i) {
        cycle.add(i, (i + 1) % 5, 1);
    }
    const Values unit = {1, 0, 0, 0, 0};
    morse_sparse_options short_gmres = options_for(MORSE_SPARSE_GMRES, none);
    short_gmres.restart = 3;
    expect_status(MORSE_SPARSE_STAGNATION, "stagnated", cycle, unit, short_gmres);
    expect_status(MORSE_SPARSE_ZERO_PIVOT, "row 0", cycle, unit, options_for(MORSE_SPARSE_ASYNC_JACOBI));
    expect_status(MORSE_SPARSE_BREAKDOWN, "not definite", diagonal_matrix({1, -1}), {1, 1},
                  options_for(MORSE_SPARSE_CG, none));
    expect_status(MORSE_SPARSE_BREAKDOWN, "broke down", diagonal_matrix({1, 0}), {0, 1},
                  options_for(MORSE_SPARSE_GMRES, none));
    const Entries weak = grid_matrix(d, {.width = 5, .height = 5, .shift = -2});
    expect_status(MORSE_SPARSE_DIVERGENCE, "diverged", weak, Values(25, 1), options_for(MORSE_SPARSE_JACOBI));
    expect_solves(Sparse(d, weak), Values(25, 1), options_for(MORSE_SPARSE_MINRES, none));
    // The first shadow vector breaks down, and another does not.
    expect_solves(Sparse(d, cycle), unit, options_for(MORSE_SPARSE_QMR, none));

    for (const int method : krylov_methods) {
        morse_sparse_options options = options_for(method, jacobi);
        options.rtol = 1e-30;
        expect_status(MORSE_SPARSE_STAGNATION, "rounding errors", grid_matrix(d), random_values(d, 285),
                      options);
        const Solved inconsistent =
            Sparse(d, diagonal_matrix({1, 2, 0})).solve({1, 1, 1}, options_for(method, none));
        EXPECT_NE(inconsistent.status, MORSE_SPARSE_SUCCESS);
        EXPECT_LE(inconsistent.residual, 1);
    }
}

TEST(Solver, CallbacksThatFail)
{
    Sparse A(d, grid_matrix(d, {.width = 9, .height = 7}), MORSE_SPARSE_DEFINITE);
    Sparse M(d, diagonal_matrix(Values(63, 0.25)));
    const Values b = random_values(d, 63);
    for (const int method : krylov_methods) {
        morse_sparse_options options = options_for(method);
        SCOPED_TRACE(label(d, options));
        A.calls = 0;
        A.failing_call = 5;
        EXPECT_EQ(A.solve(b, options).status, MORSE_SPARSE_CALLBACK_FAILED);
        EXPECT_TRUE(message_has("returned 7"));
        EXPECT_EQ(A.calls, 6);

        A.failing_call = -1;
        M.calls = 0;
        M.failing_call = 8;
        M.fails_with_nan = true;
        options.preconditioner = Sparse::apply;
        options.preconditioner_context = &M;
        const Solved solved = A.solve(b, options);
        EXPECT_EQ(solved.status, MORSE_SPARSE_NOT_FINITE);
        EXPECT_LT(A.entries.residual(b, solved.x), 0.5);
    }
    expect_solves(A, b, options_for());
}

TEST(Solver, ACallbackMayOnlyMultiplyByTheMatrixInUse)
{
    Sparse A(d, grid_matrix(d, {.width = 9, .height = 7}));
    morse_sparse_options options = options_for();
    options.monitor_context = &A;
    options.monitor = [](void* context, std::int64_t /*column*/, std::int64_t /*iteration*/,
                         double /*residual*/) {
        const Sparse& same = *static_cast<Sparse*>(context);
        const Values x(63, 1);
        EXPECT_LT(distance(same.times(x), same.entries.times(x)), 1e-13);
        EXPECT_EQ(same.solve(x).status, MORSE_SPARSE_BAD_ARGUMENT);
        return 0;
    };
    expect_solves(A, random_values(d, 63), options);
}

// Eigenvalues

/// Checks residuals and orthogonality.
Solved expect_eigenpairs(const Sparse& A, int k, const morse_sparse_options& options,
                         const Sparse* B = nullptr, const Values& guess = {})
{
    SCOPED_TRACE(label(A.precision, options));
    Solved solved = A.eigen(k, options, B, guess);
    EXPECT_EQ(solved.status, MORSE_SPARSE_SUCCESS) << morse_sparse_message();
    EXPECT_EQ(solved.converged, k);
    const int n = A.entries.rows;
    for (int j = 0; j < solved.converged; ++j) {
        const Values x = column(solved.x, n, j);
        Values Bx = B != nullptr ? B->entries.times(x) : x;
        for (int i = 0; i <= j; ++i) {
            Value product = i == j ? -1 : 0;
            for (int r = 0; r < n; ++r) {
                product += std::conj(solved.x[i * n + r]) * Bx[r];
            }
            EXPECT_LT(std::abs(product), 200 * A.precision.epsilon());
        }
        std::ranges::for_each(Bx, [&](Value& value) { value *= solved.w[j]; });
        const bool is_zero = std::abs(solved.w[j]) < 1e-12;
        EXPECT_LE(distance(A.entries.times(x), Bx),
                  is_zero ? 1e-7 : 2.1 * tolerance(A.precision) * length(Bx));
    }
    return solved;
}

/// Its eigenvalues are middle + 2 side cos(j pi / (n + 1)).
Entries toeplitz(Precision precision, int n, double middle, double side)
{
    Entries A = diagonal_matrix(Values(n, middle));
    const Value phase = precision.is_complex() ? Value(0, 1) : 1;
    for (int i = 1; i < n; ++i) {
        A.add(i, i - 1, side * phase);
        A.add(i - 1, i, side * std::conj(phase));
    }
    return A;
}

TEST(Eigen, BothEndsWithAndWithoutAMassMatrix)
{
    constexpr int n = 67;
    for (const Precision precision : precisions) {
        const Sparse A(precision, toeplitz(precision, n, 2.125, -1));
        const Sparse B(precision, toeplitz(precision, n, 4, 1));
        for (int kind = 0; kind < 4; ++kind) {
            morse_sparse_options options = options_for(MORSE_SPARSE_LOBPCG);
            options.largest = kind % 2;
            options.reordering = MORSE_SPARSE_ON;
            for (int j = 0; const double w : expect_eigenpairs(A, 5, options, kind < 2 ? nullptr : &B).w) {
                const double cosine = std::cos(++j * std::numbers::pi / (n + 1)) * (kind % 2 == 0 ? 1 : -1);
                EXPECT_NEAR(w, (2.125 - 2 * cosine) / (kind < 2 ? 1 : 4 + 2 * cosine),
                            precision.is_single() ? 1e-4 : 1e-12);
            }
        }
    }
}

TEST(Eigen, WholeSpectraClustersAndZeros)
{
    for (const int n : {1, 2, 5, 12}) {
        for (const int k : {1, (n + 1) / 2, n}) {
            EXPECT_NEAR(expect_eigenpairs(Sparse(d, toeplitz(d, n, 0.5, -1)), k, options_for()).w.back(),
                        0.5 - 2 * std::cos(k * std::numbers::pi / (n + 1)), 1e-12);
        }
    }
    Values diagonal;
    for (int i = 0; i < 100; ++i) {
        diagonal.emplace_back(std::floor(i / 3.0));
    }
    const Solved triples = expect_eigenpairs(Sparse(d, diagonal_matrix(diagonal)), 7, options_for(0, none));
    for (int j = 0; j < 7; ++j) {
        EXPECT_NEAR(triples.w[j], diagonal[j].real(), 1e-12);
    }
}

TEST(Eigen, OnlyTrueZerosAreJudgedByTheMatrix)
{
    Entries chain = toeplitz(d, 50, 2, -1);
    chain.values[0] = chain.values[49] = 1;
    const Solved floating = expect_eigenpairs(Sparse(d, chain), 1, options_for());
    EXPECT_LT(length(chain.times(floating.x)), 1e-13);

    // Such penalties are a common way to fix unknowns.
    chain.values[0] = chain.values[49] = 1e30;
    const Solved fixed = Sparse(d, chain).eigen(2);
    EXPECT_EQ(fixed.status, MORSE_SPARSE_SUCCESS);
    EXPECT_NEAR(fixed.w[0], 2 - 2 * std::cos(std::numbers::pi / 49), 1e-12);
    chain.values[49] = 2;
    EXPECT_NEAR(Sparse(d, chain).eigen(2).w[0], 2 - 2 * std::cos(std::numbers::pi / 50), 1e-12);
}

TEST(Eigen, FindsTheZerosOfEmptyRowsAtAnyScale)
{
    for (const double scale : {1e-12, 1.0, 1e12}) {
        Entries entries = toeplitz(d, 20, 3 * scale, -scale);
        entries.rows = entries.cols = 22;
        const Solved solved = Sparse(d, entries).eigen(3);
        EXPECT_EQ(solved.status, MORSE_SPARSE_SUCCESS) << morse_sparse_message();
        EXPECT_NEAR(solved.w[1] / scale, 0, 1e-12);
        EXPECT_NEAR(solved.w[2] / scale, 3 - 2 * std::cos(std::numbers::pi / 21), 1e-12);
    }
}

TEST(Eigen, AtScalesWhoseSquaresAreOutOfRange)
{
    constexpr int n = 31;
    const double cosine = std::cos(std::numbers::pi / (n + 1));
    for (const Precision precision : {Precision{'s'}, Precision{'z'}}) {
        for (const int sign : {-1, 1}) {
            const double scale = std::ldexp(1.0, sign * (precision.is_single() ? 80 : 600));
            const Sparse A(precision, toeplitz(precision, n, 2.125 * scale, -scale));
            for (const int largest : {0, 1}) {
                morse_sparse_options options = options_for();
                options.largest = largest;
                const Solved solved = A.eigen(2, options);
                EXPECT_EQ(solved.status, MORSE_SPARSE_SUCCESS) << morse_sparse_message();
                EXPECT_NEAR(solved.w[0] / scale, 2.125 + (4 * largest - 2) * cosine,
                            100 * precision.epsilon());
            }
        }
    }
}

TEST(Eigen, OtherPreconditionersTakeOver)
{
    // Its diagonal is small and uneven, so Jacobi's preconditioner is far worse than none.
    Entries indefinite = toeplitz(d, 60, 0, 1);
    for (int i = 0; i < indefinite.rows; ++i) {
        indefinite.values[i] = (i % 2 == 0 ? -1 : 1) * std::exp2(-0.33 * (i * 7 % 60));
    }
    const Solved solved = expect_eigenpairs(Sparse(d, indefinite), 2, options_for());
    EXPECT_EQ(solved.precond, none);
    EXPECT_NEAR(solved.w[0], -2.08117264, 1e-8);
}

TEST(Eigen, UsesItsPreconditioner)
{
    Entries entries = toeplitz(d, 200, 0, -0.25);
    for (int i = 0; i < 200; ++i) {
        entries.values[i] = 1 + i * i;
    }
    const Sparse A(d, entries);
    const std::int64_t plain = expect_eigenpairs(A, 2, options_for(0, none)).iterations;
    for (const int precond : {jacobi, MORSE_SPARSE_PRECOND_IC0}) {
        EXPECT_LT(10 * expect_eigenpairs(A, 2, options_for(0, precond)).iterations, plain);
    }
}

TEST(Eigen, LocksAndStartsFromAGuess)
{
    Sparse A(d, grid_matrix(d, {.width = 11, .height = 9}), MORSE_SPARSE_HERMITIAN);
    const Sparse B(d, toeplitz(d, 99, 4, 1), MORSE_SPARSE_DEFINITE);
    const Solved first = expect_eigenpairs(A, 8, options_for(), &B);
    EXPECT_LT(A.calls, 9 * first.iterations) << "the block has 10 vectors";
    EXPECT_EQ(expect_eigenpairs(A, 8, options_for(), &B, first.x).iterations, 0);
    EXPECT_NEAR(expect_eigenpairs(A, 8, options_for(), &B, Values(8 * 99, 1)).w[7], first.w[7], 1e-12);
}

TEST(Eigen, Failures)
{
    const Sparse A(d, grid_matrix(d, {.width = 9, .height = 7}));
    morse_sparse_options options = options_for(0, none);
    History history{{}, 2};
    EXPECT_EQ(A.eigen(2, history.watch(options)).status, MORSE_SPARSE_STOPPED);
    options.rtol = 1e-30;
    const Solved stagnant = A.eigen(2, options);
    EXPECT_EQ(stagnant.status, MORSE_SPARSE_STAGNATION);
    EXPECT_LT(stagnant.residual, 1e-12);
    options.max_iterations = 4;
    const Solved early = A.eigen(2, options);
    EXPECT_TRUE(early.status == MORSE_SPARSE_ITERATION_LIMIT && early.iterations == 4 &&
                early.w[1] > stagnant.w[1]);

    Sparse spoiled(d, A.entries, MORSE_SPARSE_HERMITIAN);
    spoiled.failing_call = 0;
    spoiled.fails_with_nan = true;
    EXPECT_EQ(spoiled.eigen(2).status, MORSE_SPARSE_NOT_FINITE);

    const Sparse negative(d, diagonal_matrix(Values(63, -1)));
    EXPECT_EQ(A.eigen(2, options, &negative).status, MORSE_SPARSE_BREAKDOWN);
    EXPECT_EQ(A.eigen(1, options, nullptr, Values(63, not_a_number)).status, MORSE_SPARSE_NOT_FINITE);
    EXPECT_EQ(Sparse(d, grid_matrix(d, {.wind = 0.25})).eigen(2).status, MORSE_SPARSE_BAD_ARGUMENT);
}

// Threads

TEST(LargeSolver, SameBitsAtAnyThreadCount)
{
    const Sparse A(d, grid_matrix(d, {.width = 211, .height = 97, .shift = 1}));
    const Values B = random_values(d, 2 * A.entries.rows);
    const int threads = MORSE_Get_Num_Threads();
    morse_sparse_options brief = options_for(0, jacobi);
    brief.max_iterations = 3;
    const Solved pairs = A.eigen(3, brief);
    for (const int method : {MORSE_SPARSE_BICGSTAB, MORSE_SPARSE_GMRES, MORSE_SPARSE_BLOCK_CG}) {
        const Solved solved = expect_solves(A, B, options_for(method, jacobi));
        MORSE_Set_Num_Threads(1);
        EXPECT_TRUE(A.solve(B, options_for(method, jacobi)).x == solved.x);
        EXPECT_TRUE(A.eigen(3, brief).x == pairs.x);
        MORSE_Set_Num_Threads(threads);
    }
    expect_solves(A, B, options_for(MORSE_SPARSE_ASYNC_JACOBI));
}

} // namespace
} // namespace morse::test
