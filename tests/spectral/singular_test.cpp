// The singular value decomposition and its least squares, by residuals and against the reference.
#include <gtest/gtest.h>
#include <utility>

#include "spectral/call.hpp"
#include "spectral/hard_matrices.hpp"
#include "spectral/refusal.hpp"
#include "spectral/residuals.hpp"
#include "support/reference.hpp"
#include "support/trial.hpp"

namespace morse::test {
namespace {

using Values = std::vector<double>;

/// Calls routines in one precision, on operands that lie against guard pages, in the least workspace.
class Caller {
public:
    Caller(Precision precision, std::uint64_t seed, Library library = exported)
        : precision_(precision), library_(library), trial_(precision, 0, seed),
          real_trial_({precision.is_single() ? 's' : 'd'}, 0, seed)
    {
    }
    ~Caller() { EXPECT_EQ(trial_.faults() + real_trial_.faults(), ""); }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;

    Precision precision() const { return precision_; }
    bool is_ours() const { return library_ == exported; }
    Random& random() { return trial_.random(); }

    Operand input(const Dense& A) { return trial_.place(A, Role::Update); }
    Operand output(int rows, int columns) { return trial_.place(Dense(rows, columns), Role::Output); }
    Operand work(int size) { return trial_.place(Dense(std::max(size, 1), 1), Role::Output, strided(1)); }
    Operand reals(int size) { return real_trial_.place(Dense(size, 1), Role::Output, strided(1)); }
    Operand reals(const Values& values)
    {
        Dense x(static_cast<int>(values.size()), 1);
        x.for_each([&](int i, int) { x(i) = values[static_cast<std::size_t>(i)]; });
        return real_trial_.place(x, Role::Update, strided(1));
    }

    Dense result(const Operand& operand) { return trial_.result(operand); }
    Values values(const Operand& operand)
    {
        const Dense x = real_trial_.result(operand);
        Values all;
        x.for_each([&](int i, int) { all.push_back(x(i).real()); });
        return all;
    }

    /// Passes the addresses that are not null. `info` must be 0.
    template <class... Arguments>
    void call(const char* name, const Arguments&... arguments)
    {
        Call call(precision_, name, name, library_);
        for (const void* address : {by_reference(precision_, arguments)...}) {
            if (address != nullptr) {
                call.add({address});
            }
        }
        const bool checks_flags = std::exchange(Call::checks_flags, Call::checks_flags && is_ours());
        EXPECT_EQ(call.run(), 0) << name;
        Call::checks_flags = checks_flags;
    }

    const void* if_complex(const Operand& operand) const
    {
        return precision_.is_complex() ? operand.data() : nullptr;
    }

private:
    Precision precision_;
    Library library_;
    Trial trial_;
    Trial real_trial_;
};

struct Svd {
    Values S;
    Dense U;
    Dense VT;
};

/// gesvd for two jobs, and gesdd for one.
Svd decompose(Caller& caller, const Dense& A, const std::string& jobs)
{
    const int m = A.rows();
    const int n = A.columns();
    const int k = std::min(m, n);
    const bool is_divided = jobs.size() == 1;
    const char jobu = jobs == "O" && m < n ? 'S' : jobs.front();
    const char jobvt = jobs == "O" && m >= n ? 'S' : jobs.back();
    const auto count = [k](char job, int all) { return job == 'A' ? all : (job == 'S' ? k : 0); };
    const Operand a = caller.input(A);
    const Operand u = caller.output(m, count(jobu, m));
    const Operand vt = caller.output(count(jobvt, n), n);
    const Operand s = caller.reals(k);
    const Operand rwork = caller.reals(is_divided && k < 100 ? 2 * m * n + 5 * k * k + 7 * k : 5 * k);
    if (is_divided) {
        // Only refused memory makes gesdd touch its workspaces, so large problems do without.
        const int lwork = 5 * k * k + 7 * k + std::max(m, n);
        caller.call("gesdd", jobs[0], m, n, a, a.stride(), s, u, u.stride(), vt, vt.stride(),
                    caller.work(k < 100 ? lwork : 1), lwork, caller.if_complex(rwork), Pivots(8 * k));
    } else {
        const int lwork = std::max(3 * k + std::max(m, n), 5 * k);
        caller.call("gesvd", jobu, jobvt, m, n, a, a.stride(), s, u, u.stride(), vt, vt.stride(),
                    caller.work(lwork), lwork, caller.if_complex(rwork));
    }
    const Dense rest = caller.result(a);
    return {caller.values(s), jobu == 'O' ? block(rest, 0, 0, m, k) : caller.result(u),
            jobvt == 'O' ? block(rest, 0, 0, k, n) : caller.result(vt)};
}

Dense first_columns(const Dense& A, std::size_t count)
{
    return block(A, 0, 0, A.rows(), static_cast<int>(count));
}

void expect_decomposition(Precision precision, const Dense& A, const Svd& svd)
{
    const Dense V = op('C', svd.VT);
    EXPECT_TRUE(std::is_sorted(svd.S.rbegin(), svd.S.rend()) && svd.S.back() >= 0);
    EXPECT_LT(orthogonality_loss(precision, svd.U), most_spectral_error);
    EXPECT_LT(orthogonality_loss(precision, V), most_spectral_error);
    EXPECT_LT(spectral_residual(precision, A, first_columns(V, svd.S.size()),
                                first_columns(svd.U, svd.S.size()), svd.S),
              most_spectral_error);
}

std::string title(Precision precision, int m, int n, Hard kind, const std::string& jobs = "")
{
    return precision.letter + (" " + std::to_string(m)) + "x" + std::to_string(n) + " " + name_of(kind) +
           " " + jobs;
}

void check_drivers(Precision precision, int m, int n, Hard kind, const std::string& jobs)
{
    SCOPED_TRACE(title(precision, m, n, kind, jobs));
    Caller caller(precision, static_cast<std::uint64_t>(1000 * m + n));
    const Dense A = hard_general(caller.random(), precision, m, n, kind);
    const Svd svd = decompose(caller, A, jobs);
    expect_decomposition(precision, A, svd);
    EXPECT_LT(largest_difference(precision, svd.S, decompose(caller, A, jobs.size() == 1 ? "N" : "NN").S),
              most_spectral_error);
}

const char* any_jobs(Random& random)
{
    return random.among({"A", "S", "O", "AA", "SS", "OS", "SO", "OA", "AO"});
}

Hard any_kind(Random& random)
{
    return hard_kinds[static_cast<std::size_t>(random.between(0, hard_kinds.size() - 1))];
}

TEST(Singular, EverySmallOrder)
{
    Random random(1);
    for (const Precision precision : precisions) {
        for (int n = 1; n <= 40; ++n) {
            check_drivers(precision, n, n, any_kind(random), any_jobs(random));
            check_drivers(precision, n, random.between(1, 70), any_kind(random), any_jobs(random));
        }
    }
}

TEST(Singular, OrderTwo)
{
    for (const Precision precision : precisions) {
        Caller caller(precision, 13);
        for (int round = 0; round < 40; ++round) {
            const Dense A = hard_general(caller.random(), precision, 2, 2, any_kind(caller.random()));
            expect_decomposition(precision, A, decompose(caller, A, any_jobs(caller.random())));
        }
    }
}

/// Octave's own tests ask for this much.
TEST(Singular, NormOfAMagicSquare)
{
    constexpr double rows[4][4] = {{16, 2, 3, 13}, {5, 11, 10, 8}, {9, 7, 6, 12}, {4, 14, 15, 1}};
    Dense A(4, 4);
    A.for_each([&](int i, int j) { A(i, j) = rows[i][j]; });
    Caller caller({'d'}, 14);
    EXPECT_LE(std::abs(decompose(caller, A, "NN").S[0] / 34 - 1), 0x1p-52);
}

TEST(Singular, HardMatrices)
{
    Random random(2);
    for (const Precision precision : precisions) {
        for (const Hard kind : hard_kinds) {
            check_drivers(precision, random.between(70, 120), random.between(70, 120), kind,
                          any_jobs(random));
            const int tall = random.between(250, 480);
            const int thin = random.between(20, 50);
            const bool is_wide = random.one_in(2);
            check_drivers(precision, is_wide ? thin : tall, is_wide ? tall : thin, kind, any_jobs(random));
        }
    }
}

TEST(Singular, MatricesOfEqualElements)
{
    for (const Precision precision : precisions) {
        for (const auto& [m, n] : {std::pair{61, 61}, {410, 43}, {3, 2}}) {
            for (const double element : {0.0, 1.0}) {
                Caller caller(precision, 3);
                const Dense A(m, n, {}, element);
                expect_decomposition(precision, A, decompose(caller, A, "S"));
                expect_decomposition(precision, A, decompose(caller, A, "AA"));
            }
        }
    }
}

TEST(Singular, OneSideAloneGivesTheSameVectors)
{
    for (const Precision precision : precisions) {
        for (const auto& [m, n] : {std::pair{9, 7}, {53, 47}, {33, 90}}) {
            SCOPED_TRACE(title(precision, m, n, Hard::Random));
            Caller caller(precision, 4);
            const Dense A = hard_general(caller.random(), precision, m, n, Hard::Random);
            const Svd both = decompose(caller, A, "SS");
            const auto distance = [&](const Dense& X, const Dense& Y) {
                double largest = 0;
                X.for_each([&](int i, int j) {
                    largest = std::max(largest, std::abs(std::abs(X(i, j)) - std::abs(Y(i, j))));
                });
                return largest / precision.epsilon();
            };
            EXPECT_LT(distance(both.U, decompose(caller, A, "ON").U), 20 * n);
            EXPECT_LT(distance(both.VT, decompose(caller, A, "NO").VT), 20 * n);
        }
    }
}

double largest_relative_error(Precision precision, const Values& expected, const Values& actual)
{
    double largest = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double error = std::abs(actual[i] / expected[i] - 1) / precision.epsilon();
        largest = error <= largest ? largest : error;
    }
    return largest;
}

/// Rows and columns shrink, so that the elements fix even the smallest singular values to nearly every digit.
Dense graded(Random& random, Precision precision, int n, int row_bits, int column_bits)
{
    Dense A = hard_general(random, precision, n, n, Hard::Random);
    A.for_each([&](int i, int j) {
        A(i, j) = (i == j ? Value(n) : A(i, j)) * std::ldexp(1, -(row_bits * i + column_bits * j) / n);
    });
    return A;
}

TEST(Singular, GesvdKeepsSmallValuesAccurate)
{
    for (const Precision precision : precisions) {
        const int bits = precision.is_single() ? 60 : 200;
        for (const int n : {7, 31, 75}) {
            Caller caller(precision, 5);
            Caller judge({'z'}, 5, reference);
            for (const Dense& A : {graded(caller.random(), precision, n, bits, 0),
                                   graded(caller.random(), precision, n, 0, bits),
                                   graded(caller.random(), precision, n, bits / 2, bits / 2)}) {
                SCOPED_TRACE(title(precision, n, n, Hard::Graded));
                const Values expected = decompose(judge, A, "NN").S;
                EXPECT_LT(largest_relative_error(precision, expected, decompose(caller, A, "NN").S), 4 * n);
                EXPECT_LT(largest_relative_error(precision, expected, decompose(caller, A, "SS").S), 4 * n);
            }
        }
    }
}

/// The product of two such rows underflows. The reference's own error reaches several hundred units here.
TEST(Singular, GesvdKeepsTheValuesOfRowsNearUnderflow)
{
    for (const Precision precision : precisions) {
        Caller caller(precision, 16);
        Caller judge({'z'}, 16, reference);
        const Dense A = graded(caller.random(), precision, 40, precision.is_single() ? 122 : 900, 0);
        const Values expected = decompose(judge, A, "NN").S;
        EXPECT_LT(largest_relative_error(precision, expected, decompose(caller, A, "NN").S), 2000);
    }
}

TEST(Singular, WorkspaceOfALongMatrixIsSmallerThanTheMatrix)
{
    for (const Precision precision : precisions) {
        Caller caller(precision, 15);
        const int size = 100000;
        const Operand none = caller.work(1);
        const Operand of_gesvd = caller.work(1);
        const Operand of_gelss = caller.work(1);
        int rank = 0;
        caller.call("gesvd", 'S', 'S', size, 2, none, size, none, none, size, none, 2, of_gesvd, -1,
                    caller.if_complex(none));
        caller.call("gelss", 2, size, 1, none, 2, none, size, none, caller.reals(Values{0}), &rank, of_gelss,
                    -1, caller.if_complex(none));
        EXPECT_LT(caller.result(of_gesvd)(0).real(), 2 * size);
        EXPECT_LT(caller.result(of_gelss)(0).real(), 2 * size);
    }
}

Svd iterate(Caller& caller, const Diagonals& B, char uplo, int count)
{
    const auto n = static_cast<int>(B.d.size());
    const Dense I = with_unit_diagonal(Dense(n, n));
    const Operand d = caller.reals(B.d);
    const Operand u = caller.input(I);
    const Operand vt = caller.input(I);
    const Operand c = caller.input(I);
    caller.call("bdsqr", uplo, n, count, count, count, d, caller.reals(B.e), vt, vt.stride(), u, u.stride(),
                c, c.stride(), caller.reals(4 * n));
    EXPECT_EQ(frobenius_norm(
                  multiply_add(1, Dense(n, n, {0, 0}, 1), op('C', caller.result(c)), -1, caller.result(u))),
              0);
    return {caller.values(d), caller.result(u), caller.result(vt)};
}

void check_bdsdc(Caller& caller, const Diagonals& B, char uplo)
{
    const auto n = static_cast<int>(B.d.size());
    const Operand d = caller.reals(B.d);
    const Operand u = caller.output(n, n);
    const Operand vt = caller.output(n, n);
    const Operand unused = caller.work(1);
    caller.call("bdsdc", uplo, 'I', n, d, caller.reals(B.e), u, u.stride(), vt, vt.stride(), unused, unused,
                unused, unused);
    expect_decomposition(caller.precision(), bidiagonal(B, uplo),
                         {caller.values(d), caller.result(u), caller.result(vt)});
}

TEST(Singular, BidiagonalMatrices)
{
    for (const Precision precision : precisions) {
        for (const Hard kind : hard_kinds) {
            Caller caller(precision, 6);
            Caller judge({'d'}, 6, reference);
            for (const int n : {1, 2, 3, 12, 67}) {
                SCOPED_TRACE(title(precision, n, n, kind));
                const char uplo = caller.random().among({'U', 'L'});
                const Diagonals B = hard_diagonals(caller.random(), precision, n, kind);
                const Svd svd = iterate(caller, B, uplo, n);
                const Values alone = iterate(caller, B, uplo, 0).S;
                expect_decomposition(precision, bidiagonal(B, uplo), svd);
                EXPECT_LT(largest_difference(precision, svd.S, alone), most_spectral_error);
                if (kind == Hard::Graded || kind == Hard::Random) {
                    EXPECT_LT(largest_relative_error(precision, iterate(judge, B, uplo, 0).S, alone), 4 + n);
                    EXPECT_LT(largest_relative_error(precision, alone, svd.S), 8 * n);
                }
                if (!precision.is_complex()) {
                    check_bdsdc(caller, B, uplo);
                }
            }
        }
    }
}

/// The reference forms Q and P^H from what gebrd leaves.
void check_gebrd(Precision precision, int m, int n, Hard kind)
{
    SCOPED_TRACE(title(precision, m, n, kind));
    Caller caller(precision, 7);
    const Dense A = hard_general(caller.random(), precision, m, n, kind);
    const int k = std::min(m, n);
    const int lwork = std::max(m, n);
    const Operand a = caller.input(A);
    const Operand d = caller.reals(k);
    const Operand e = caller.reals(k - 1);
    const Operand tauq = caller.work(k);
    const Operand taup = caller.work(k);
    caller.call("gebrd", m, n, a, a.stride(), d, e, tauq, taup, caller.work(lwork), lwork);
    const Dense factors = caller.result(a);
    const Dense B = bidiagonal({caller.values(d), caller.values(e)}, m >= n ? 'U' : 'L');
    B.for_each([&](int i, int j) { EXPECT_EQ(factors(i, j), B(i, j)); });
    const char* form = precision.is_complex() ? "ungbr" : "orgbr";
    const Operand q = caller.input(block(factors, 0, 0, m, k));
    const Operand pt = caller.input(block(factors, 0, 0, k, n));
    caller.call(form, 'Q', m, k, n, q, q.stride(), tauq, caller.work(lwork), lwork);
    caller.call(form, 'P', k, n, m, pt, pt.stride(), taup, caller.work(lwork), lwork);
    const Dense P = op('C', caller.result(pt));
    EXPECT_LT(orthogonality_loss(precision, caller.result(q)), most_spectral_error);
    EXPECT_LT(orthogonality_loss(precision, P), most_spectral_error);
    EXPECT_LT(spectral_residual(precision, A, P, product(caller.result(q), B),
                                Values(static_cast<std::size_t>(k), 1)),
              most_spectral_error);
}

TEST(Singular, Reduction)
{
    Random random(8);
    for (const Precision precision : precisions) {
        for (const Hard kind : hard_kinds) {
            check_gebrd(precision, random.between(1, 20), random.between(1, 20), kind);
            check_gebrd(precision, random.between(20, 90), random.between(20, 90), kind);
        }
    }
}

struct Solution {
    Values S;
    Dense X;
    Dense VT;
    int rank;
};

/// What LAPACK's documentation says that the least squares need, with leaves of order 25.
struct DocumentedSizes {
    DocumentedSizes(Precision precision, const std::string& name, int m, int n, int nrhs)
    {
        const int k = std::min(m, n);
        const int levels = std::max(0, static_cast<int>(std::log2(k / 26.0)) + 1);
        const int tree = (50 + 8 * levels) * k;
        integers = (3 * levels + 11) * k;
        if (name == "gelss") {
            work = precision.is_complex() ? 2 * k + std::max({m, n, nrhs})
                                          : 3 * k + std::max({2 * k, m, n, nrhs});
            reals = 5 * k;
        } else {
            work = precision.is_complex() ? (2 + nrhs) * k : (12 + nrhs) * k + tree + 26 * 26;
            reals = 10 * k + tree + 75 * nrhs + std::max(26 * 26, n * (1 + nrhs) + 2 * nrhs);
        }
    }

    int work;
    int reals;
    int integers;
};

Solution solve(Caller& caller, const std::string& name, const Dense& A, const Dense& B)
{
    const int m = A.rows();
    const int n = A.columns();
    const int k = std::min(m, n);
    const int nrhs = B.columns();
    const Operand a = caller.input(A);
    const Operand b = caller.input(B);
    const Operand s = caller.reals(k);
    const DocumentedSizes least(caller.precision(), name, m, n, nrhs);
    // The reference's gelsd needs more than it documents.
    const int lwork = caller.is_ours() ? least.work : (200 + nrhs) * (m + n) + 1000;
    const Operand rwork = caller.reals(least.reals);
    const Pivots iwork(least.integers);
    int rank = -1;
    const Operand rcond = caller.reals(Values{std::sqrt(caller.precision().epsilon()) / 8});
    caller.call(name.c_str(), m, n, nrhs, a, a.stride(), b, b.stride(), s, rcond, &rank, caller.work(lwork),
                lwork, caller.if_complex(rwork), name == "gelsd" ? iwork.data() : nullptr);
    return {caller.values(s), caller.result(b), block(caller.result(a), 0, 0, k, n), rank};
}

void check_least_squares(Precision precision, const std::string& name, int m, int n, int nrhs, Hard kind)
{
    SCOPED_TRACE(title(precision, m, n, kind, name));
    Caller caller(precision, 9);
    Caller judge(precision, 9, reference);
    const Dense A = hard_general(caller.random(), precision, m, n, kind);
    const Dense B = hard_general(caller.random(), precision, std::max(m, n), nrhs,
                                 kind == Hard::RankDeficient ? Hard::Random : kind);
    const Solution ours = solve(caller, name, A, B);
    const Solution theirs = solve(judge, name, A, B);
    ASSERT_EQ(ours.rank, theirs.rank);
    EXPECT_LT(largest_difference(precision, theirs.S, ours.S), most_spectral_error);
    const Dense X = block(theirs.X, 0, 0, n, nrhs);
    const double condition = theirs.S[0] / theirs.S[static_cast<std::size_t>(ours.rank - 1)];
    EXPECT_LT(frobenius_norm(multiply_add(1, Dense(n, n, {0, 0}, 1), X, -1, block(ours.X, 0, 0, n, nrhs))),
              8 * std::sqrt(m + n) * condition * precision.epsilon() * frobenius_norm(X));
    if (m > n && kind == Hard::Random) {
        const double residual = frobenius_norm(multiply_add(1, A, X, -1, B));
        EXPECT_NEAR(frobenius_norm(block(ours.X, n, 0, m - n, nrhs)) / residual, 1,
                    8 * m * precision.epsilon());
    }
    if (name == "gelss" && kind == Hard::Random) {
        const Dense V = op('C', ours.VT);
        const Dense AV = product(A, V);
        Values lengths;
        for (int j = 0; j < V.columns(); ++j) {
            lengths.push_back(frobenius_norm(block(AV, 0, j, m, 1)));
        }
        EXPECT_LT(orthogonality_loss(precision, V), most_spectral_error);
        EXPECT_LT(largest_difference(precision, ours.S, lengths), most_spectral_error);
    }
}

TEST(Singular, LeastSquares)
{
    for (const Precision precision : precisions) {
        for (const char* name : {"gelsd", "gelss"}) {
            for (const auto& [m, n] :
                 {std::pair{1, 1}, {5, 3}, {4, 9}, {47, 41}, {35, 44}, {410, 29}, {27, 405}}) {
                check_least_squares(precision, name, m, n, 1, Hard::Random);
                check_least_squares(precision, name, m, n, 5, Hard::RankDeficient);
            }
            check_least_squares(precision, name, 33, 30, 270, Hard::Random);
            check_least_squares(precision, name, 27, 31, 129, Hard::RankDeficient);
            check_least_squares(precision, name, 12, 7, 2, Hard::NearlyOverflowing);
            check_least_squares(precision, name, 7, 12, 2, Hard::NearlyUnderflowing);
        }
    }
}

TEST(Singular, FinishesWhenMemoryIsRefused)
{
    for (const Precision precision : {Precision{'d'}, Precision{'c'}}) {
        const std::function<void()> calls[] = {
            [=] { check_drivers(precision, 37, 33, Hard::Random, "S"); },
            [=] { check_drivers(precision, 27, 403, Hard::Random, "SO"); },
            [=] { check_gebrd(precision, 11, 14, Hard::Random); },
            [=] { check_gebrd(precision, 14, 11, Hard::Random); },
            [=] { check_least_squares(precision, "gelsd", 40, 31, 2, Hard::RankDeficient); },
            [=] { check_least_squares(precision, "gelss", 33, 28, 2, Hard::Random); },
        };
        for (const auto& call : calls) {
            int granted = 0;
            // The reference's dqds probes the arithmetic with Inf and NaN.
            while (refusing_memory(granted, [&] { Call::checks_flags = granted > 0, call(); })) {
                granted += 1 + granted / 4;
            }
            EXPECT_GT(granted, 0);
        }
    }
}

TEST(Singular, DocumentedWorkspaceSufficesWithoutMemory)
{
    const std::array<int, 3> shapes[] = {{9, 30, 17}, {9, 30, 1},  {3, 950, 2}, {28, 70, 40},
                                         {30, 9, 17}, {950, 3, 1}, {31, 31, 3}, {1, 1, 1}};
    for (const Precision precision : precisions) {
        for (const char* name : {"gelsd", "gelss"}) {
            EXPECT_TRUE(refusing_memory(0, [&] {
                Call::checks_flags = false;
                for (const auto& [m, n, nrhs] : shapes) {
                    check_least_squares(precision, name, m, n, nrhs, Hard::Random);
                }
                check_least_squares(precision, name, 12, 40, 13, Hard::RankDeficient);
                check_least_squares(precision, name, 12, 7, 2, Hard::NearlyOverflowing);
                check_least_squares(precision, name, 7, 12, 2, Hard::NearlyUnderflowing);
            }));
        }
    }
}

TEST(Singular, GelsdTakesEmptySystemsWithoutMemory)
{
    for (const Precision precision : precisions) {
        EXPECT_TRUE(refusing_memory(0, [&] {
            Caller caller(precision, 17);
            const Solution of_zero = solve(caller, "gelsd", Dense(4, 9), Dense(9, 2, {}, 1));
            EXPECT_EQ(of_zero.rank, 0);
            EXPECT_EQ(frobenius_norm(of_zero.X), 0);
            const Solution of_none = solve(caller, "gelsd", Dense(4, 9, {}, 1), Dense(9, 0));
            EXPECT_EQ(of_none.rank, 1);
            EXPECT_NEAR(of_none.S[0], 6, 24 * precision.epsilon());
        }));
    }
}

TEST(LargeSingular, SameBitsOnAnyThreads)
{
    const auto set_threads = reinterpret_cast<int (*)(int)>(exported("MORSE_Set_Num_Threads"));
    for (const Precision precision : {Precision{'d'}, Precision{'c'}}) {
        Caller caller(precision, 12);
        const Dense square = hard_general(caller.random(), precision, 640, 610, Hard::Random);
        const Dense tall = hard_general(caller.random(), precision, 9000, 20, Hard::Random);
        const auto results = [&](int threads) {
            set_threads(threads);
            Values all;
            for (const Svd& svd : {decompose(caller, square, "S"), decompose(caller, square, "N"),
                                   decompose(caller, tall, "N")}) {
                all.insert(all.end(), svd.S.begin(), svd.S.end());
                all.insert(all.end(), {frobenius_norm(svd.U), frobenius_norm(svd.VT)});
                for (int j = 0; j < svd.U.columns(); ++j) {
                    all.insert(all.end(), {svd.U(j, j).real(), svd.VT(j, j).real()});
                }
            }
            set_threads(0);
            return all;
        };
        EXPECT_TRUE(results(1) == results(3));
    }
}

TEST(LargeSingular, LeastSquaresOfManyRows)
{
    check_least_squares({'d'}, "gelsd", 9001, 13, 15, Hard::Random);
    check_least_squares({'c'}, "gelss", 8500, 9, 2, Hard::Random);
}

TEST(LargeSingular, Hundreds)
{
    Random random(10);
    for (const Precision precision : precisions) {
        for (const Hard kind : hard_kinds) {
            check_drivers(precision, random.between(240, 400), random.between(240, 400), kind,
                          any_jobs(random));
        }
        check_drivers(precision, 3001, 90, any_kind(random), "S");
        check_drivers(precision, 70, 2501, any_kind(random), "SO");
    }
}

TEST(LargeSingular, Thousands)
{
    check_drivers({'d'}, 2000, 1987, Hard::GluedWilkinson, "S");
    check_drivers({'s'}, 1201, 1290, Hard::NearlyOverflowing, "SS");
    for (const Hard kind : {Hard::Clustered, Hard::Graded, Hard::RankDeficient}) {
        SCOPED_TRACE(name_of(kind));
        Caller caller({'s'}, 11);
        check_bdsdc(caller, hard_diagonals(caller.random(), {'s'}, kind == Hard::Graded ? 2000 : 1100, kind),
                    'U');
    }
}

} // namespace
} // namespace morse::test
