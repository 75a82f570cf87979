// The symmetric and Hermitian eigenvalue routines, by their residuals and against the reference.
#include <gtest/gtest.h>

#include "spectral/call.hpp"
#include "spectral/hard_matrices.hpp"
#include "spectral/refusal.hpp"
#include "spectral/residuals.hpp"
#include "support/arguments.hpp"
#include "support/operand.hpp"
#include "support/reference.hpp"

namespace morse::test {
namespace {

Precision real_part(Precision precision)
{
    return {precision.is_single() ? 's' : 'd'};
}

Operand real_vector(Precision precision, const std::vector<double>& values)
{
    Dense x(static_cast<int>(values.size()), 1);
    x.for_each([&](int i, int /*j*/) { x(i) = values[i]; });
    return {real_part(precision), x, Role::Update, strided(1)};
}

std::vector<double> reals_of(const Operand& x, int count)
{
    const Dense values = x.values();
    std::vector<double> reals(count);
    for (int i = 0; i < count; ++i) {
        reals[i] = values(i).real();
    }
    return reals;
}

/// One triangle, with poison in the other and in the imaginary parts of the diagonal.
Operand half_of(Precision precision, const Dense& A, char uplo)
{
    return {precision,
            block(A, 0, 0, A.rows(), A.rows(), triangle(uplo)),
            Role::Update,
            {.diagonal = Diagonal::RealPart},
            {.padding = A.rows() % 3}};
}

/// The same, where all of the square is overwritten.
Operand square_with_half(Precision precision, Dense A, char uplo)
{
    A.for_each([&](int i, int j) { A(i, j) = (uplo == 'L' ? i < j : i > j) ? not_a_number : A(i, j); });
    return {precision, A, Role::Update, {}, {.padding = A.rows() % 3}};
}

struct Spectrum {
    std::vector<double> values;
    Dense vectors{0, 0};
};

/// syev, or syevd if it `divides`, in the least workspace.
Spectrum syev(Precision p, const Dense& A, char job, char uplo, bool divides, Library library = exported)
{
    const int n = A.rows();
    const bool has_vectors = job == 'V';
    const Operand a = has_vectors ? square_with_half(p, A, uplo) : half_of(p, A, uplo);
    const Operand w = real_vector(p, std::vector<double>(n));
    Call call(p, divides ? "syevd" : "syev", divides ? "heevd" : "heev", library);
    call.add({&job, &uplo, &n}).add(a).add({w.data()});
    if (!divides) {
        call.add_work((p.is_complex() ? 2 : 3) * n - 1).add_reals(3 * n - 2, false);
    } else if (has_vectors) {
        call.add_work(p.is_complex() ? 2 * n + n * n : 1 + 6 * n + 2 * n * n)
            .add_reals(1 + 5 * n + 2 * n * n, true);
        call.add_work(3 + 5 * n, sizeof(int), true);
    } else {
        call.add_work((p.is_complex() ? n : 2 * n) + 1).add_reals(n, true).add_work(1, sizeof(int), true);
    }
    EXPECT_EQ(call.run(), 0);
    EXPECT_TRUE((p.is_complex() && !has_vectors) || a.gaps_are_intact());
    return {reals_of(w, n), has_vectors ? a.values() : Dense(0, 0)};
}

struct Wanted {
    char range;
    int first; ///< The places of the values, also where the range is of another kind.
    int count;
    std::vector<double> low_high_tolerance{0, 0, 0};
};

/// syevr, or syevx if it is the `expert`.
Spectrum syevr(Precision p, const Dense& A, char job, char uplo, bool expert, const Wanted& wanted)
{
    const int n = A.rows();
    const Operand a(p, block(A, 0, 0, n, n, triangle(uplo)), Role::Update, {}, {.padding = 1});
    const Operand w = real_vector(p, std::vector<double>(n));
    const Operand z(p, Dense(n, job == 'V' ? wanted.count : 1), job == 'V' ? Role::Output : Role::Unread, {},
                    {.padding = 2});
    const Operand reals = real_vector(p, wanted.low_high_tolerance);
    const auto real = [&](int i) { return static_cast<const char*>(reals.data()) + i * p.real_bytes(); };
    int found = -1;
    Call call(p, expert ? "syevx" : "syevr", expert ? "heevx" : "heevr");
    call.add({&job, &wanted.range, &uplo, &n}).add(a).add({real(0), real(1)}).add(wanted.first + 1);
    call.add(wanted.first + wanted.count).add({real(2), &found, w.data()}).add(z);
    if (expert) {
        call.add_work((p.is_complex() ? 2 : 8) * n).add_reals(7 * n, false);
        call.add_work(5 * n, sizeof(int), false).add_work(n, sizeof(int), false);
    } else {
        call.add_work(wanted.range != 'V' && wanted.count == n ? 2 * n : 0, sizeof(int), false)
            .add_work((p.is_complex() ? 2 : 26) * n);
        call.add_reals(24 * n, true).add_work(10 * n, sizeof(int), true);
    }
    EXPECT_EQ(call.run(), 0);
    EXPECT_EQ(found, wanted.count);
    EXPECT_TRUE(a.gaps_are_intact() && (job == 'N' || z.gaps_are_intact()));
    return {reals_of(w, wanted.count), job == 'V' ? z.values() : Dense(0, 0)};
}

void expect_eigenpairs(Precision p, const Dense& A, const Spectrum& spectrum,
                       double limit = most_spectral_error)
{
    EXPECT_TRUE(std::is_sorted(spectrum.values.begin(), spectrum.values.end()));
    EXPECT_LT(orthogonality_loss(p, spectrum.vectors), limit);
    EXPECT_LT(spectral_residual(p, A, spectrum.vectors, spectrum.vectors, spectrum.values), limit);
}

/// `part` is to be the values from place `first` on.
void expect_among(Precision p, const std::vector<double>& all, int first, const std::vector<double>& part)
{
    std::vector<double> replaced = all;
    std::copy(part.begin(), part.end(), replaced.begin() + first);
    EXPECT_LT(largest_difference(p, all, replaced), most_spectral_error);
}

void check_drivers(Random& random, Precision p, int n, Hard kind)
{
    const char uplo = random.among({'L', 'U'});
    SCOPED_TRACE(p.spell("? ") + uplo + " " + std::to_string(n) + " " + name_of(kind));
    const Dense A = hard_hermitian(random, p, n, kind);
    const Spectrum all = syev(p, A, 'V', uplo, n < 300 && random.one_in(2));
    expect_eigenpairs(p, A, all);
    expect_among(p, all.values, 0, syev(p, A, 'N', uplo, random.one_in(2)).values);

    const int count = random.between(1, random.one_in(2) ? n : (n + 9) / 10);
    const Wanted wanted{'I', random.among({0, n - count, random.between(0, n - count)}), count};
    const Spectrum part = syevr(p, A, 'V', uplo, random.one_in(2), wanted);
    expect_eigenpairs(p, A, part);
    expect_among(p, all.values, wanted.first, part.values);
    if (n < 300) {
        expect_among(p, all.values, wanted.first, syevr(p, A, 'N', uplo, random.one_in(2), wanted).values);
    }
}

Dense identity(int n)
{
    Dense I(n, n);
    for (int i = 0; i < n; ++i) {
        I(i, i) = 1;
    }
    return I;
}

/// The Frobenius norm of A - B, in units of n epsilon times that of B.
double distance(Precision p, const Dense& A, const Dense& B)
{
    Dense difference = A;
    difference.for_each([&](int i, int j) { difference(i, j) -= B(i, j); });
    return frobenius_norm(difference) / (B.rows() * p.epsilon() * frobenius_norm(B));
}

/// The reference, which must understand the reflections, applies them.
void check_reduction(Random& random, Precision p, int n, char uplo)
{
    SCOPED_TRACE(p.spell("?sytrd ") + uplo + " " + std::to_string(n));
    const Dense A = hard_hermitian(random, p, n, Hard::Random);
    const Operand a(p, block(A, 0, 0, n, n, triangle(uplo)), Role::Update, {},
                    {.padding = n % 2, .at_end = uplo == 'L'});
    const Operand d = real_vector(p, std::vector<double>(n));
    const Operand e = real_vector(p, std::vector<double>(n - 1));
    const Operand tau(p, Dense(n - 1, 1), Role::Output, strided(1));
    ASSERT_EQ(Call(p, "sytrd", "hetrd")
                  .add({&uplo, &n})
                  .add(a)
                  .add({d.data(), e.data(), tau.data()})
                  .add_work(1)
                  .run(),
              0);
    EXPECT_TRUE(a.gaps_are_intact());
    const auto apply = [&](Library library, char side, char trans, const Dense& C) {
        // The reference writes to the reflections for a while.
        const Operand v(p, a.values(), library == reference ? Role::Update : Role::Input);
        const Operand c(p, C, Role::Update, {}, {.padding = 1});
        Call call(p, "ormtr", "unmtr", library);
        call.add({&side, &uplo, &trans}).add(C.rows()).add(C.columns()).add(v).add({tau.data()}).add(c);
        EXPECT_EQ(call.add_work(side == 'L' ? C.columns() : C.rows()).run(), 0);
        EXPECT_TRUE(c.gaps_are_intact());
        return c.values();
    };
    const Dense X = hard_general(random, p, n, random.between(1, n < 300 ? 30 : 4), Hard::Random);
    const Dense QX = apply(reference, 'L', 'N', X);
    const Dense T = tridiagonal({reals_of(d, n), reals_of(e, n - 1)});
    EXPECT_LT(distance(p, apply(exported, 'L', 'N', product(T, X)), product(A, QX)), most_spectral_error);

    const char adjoint = p.is_complex() ? 'C' : 'T';
    EXPECT_LT(distance(p, apply(exported, 'L', adjoint, QX), X), most_spectral_error);
    EXPECT_LT(distance(p, op('C', apply(exported, 'R', adjoint, op('C', X))), QX), most_spectral_error);
    EXPECT_LT(distance(p, op('C', apply(exported, 'R', 'N', op('C', QX))), X), most_spectral_error);
    const Operand q = square_with_half(p, block(a.values(), 0, 0, n, n), uplo);
    EXPECT_EQ(Call(p, "orgtr", "ungtr").add({&uplo, &n}).add(q).add({tau.data()}).add_work(n - 1).run(), 0);
    EXPECT_LT(distance(p, product(q.values(), X), QX), most_spectral_error);
}

/// stedc or steqr, alone and onto the vectors of a permutation.
void check_tridiagonal(Random& random, Precision p, int n, Hard kind, const char* name)
{
    const char job = random.among({'I', 'V'});
    SCOPED_TRACE(p.spell("?") + name + " " + job + " " + std::to_string(n) + " " + name_of(kind));
    Diagonals T = hard_diagonals(random, p, n, kind);
    if (n > 1 && random.one_in(3)) {
        T.e[random.between(0, n - 2)] = 0;
    }
    const Operand d = real_vector(p, T.d);
    const Operand e = real_vector(p, T.e);
    const Operand z(p, scaled(p.is_complex() ? Value(0, 1) : -1, identity(n)),
                    job == 'V' ? Role::Update : Role::Output, {}, {.padding = 3});
    Call call(p, name, name);
    call.add({&job, &n, d.data(), e.data()}).add(z);
    const int size = n < 300 || job == 'V' ? 4 * n * n + 70 * n : 2 * n * n + 70 * n;
    name == std::string("steqr")
        ? call.add_work(2 * n, p.real_bytes(), false)
        : call.add_work(size).add_reals(size, true).add_work(70 * n, sizeof(int), true);
    EXPECT_EQ(call.run(), 0);
    EXPECT_TRUE(z.gaps_are_intact());
    expect_eigenpairs(p, tridiagonal(T), {reals_of(d, n), z.values()});
}

TEST(Symmetric, EveryOrderAndKind)
{
    Random random(1);
    for (const Precision p : precisions) {
        for (int n = 1; n <= 110; n += n < 36 ? 1 : random.between(3, 19)) {
            check_drivers(random, p, n, hard_kinds.at(n % hard_kinds.size()));
        }
        for (const Hard kind : hard_kinds) {
            check_drivers(random, p, random.between(50, 130), kind);
            check_tridiagonal(random, p, random.between(1, 60), kind, "steqr");
            check_tridiagonal(random, p, random.between(20, 130), kind, "stedc");
        }
    }
}

TEST(Symmetric, ClusteredVectorsMayTakeTheMemoryOfTheSecondStage)
{
    Random random(9);
    const Precision p{'d'};
    const Dense A = hard_hermitian(random, p, 301, Hard::RankDeficient);
    expect_eigenpairs(p, A, syevr(p, A, 'V', 'U', false, {'I', 120, 60}));
}

TEST(Symmetric, ReflectionsHaveLapacksFormat)
{
    Random random(2);
    for (const Precision p : precisions) {
        for (const int n : {1, 2, 3, 9, 16, 17, 34, 105}) {
            check_reduction(random, p, n, 'L');
            check_reduction(random, p, n, 'U');
        }
    }
}

TEST(Symmetric, TheSmallestMatricesGiveTheSameValuesWithAndWithoutVectors)
{
    Random random(8);
    for (const Precision p : precisions) {
        for (const int n : {2, 2, 2, 3, 3, 3}) {
            const Dense A = hard_hermitian(random, p, n, Hard::Random);
            EXPECT_EQ(syev(p, A, 'N', 'U', false).values, syev(p, A, 'V', 'U', false).values);
        }
    }
}

TEST(Symmetric, AnIntervalHasItsUpperEndOnly)
{
    Dense A(70, 70);
    A.for_each([&](int i, int j) { A(i, j) = i == j ? i * 3 % 70 : 0; });
    for (const Precision p : precisions) {
        const Spectrum part = syevr(p, A, 'V', 'U', false, {'V', 4, 2, {3, 5, 0}});
        expect_eigenpairs(p, A, part);
        EXPECT_EQ(part.values, (std::vector<double>{4, 5}));
        syevr(p, A, 'N', 'L', true, {'V', 0, 0, {3, 3.5, 0}});
        syevr(p, A, 'V', 'L', false, {'V', 0, 70, {-infinity, infinity, 0}});
    }
}

TEST(Symmetric, ATinyToleranceGivesSmallEigenvaluesAllTheirDigits)
{
    // Tridiagonal already. The last two rows have a determinant of 3 / 4 times 2^-60.
    const Dense A = block(tridiagonal({{1, 1, 0x1p-60}, {0x1p-70, 0x1p-31}}), 0, 0, 3, 3);
    for (const Precision p : precisions) {
        const Wanted smallest{'I', 0, 1, {0, 0, 2 * p.smallest_normal()}};
        EXPECT_NEAR(syevr(p, A, 'V', 'L', true, smallest).values[0] / 0x1p-60, 0.75, 4 * p.epsilon());
    }
}

/// A positive definite matrix whose rows shrink by powers of 4, from both ends to the middle.
Diagonals valley(int n)
{
    const auto root = [=](int i) { return std::ldexp(1, std::abs(i - n / 2)); };
    Diagonals T;
    for (int i = 0; i < n; ++i) {
        T.d.push_back(root(i) * root(i));
        T.e.push_back(root(i) * root(i + 1) / 4);
    }
    T.e.pop_back();
    return T;
}

/// The relative error of the product of its eigenvalues. The pivots of the ungraded matrix give the right
/// one.
double error_of_determinant(const Diagonals& T, const std::vector<double>& values)
{
    double ratio = 1;
    double pivot = 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
        ratio *= values[i] / (T.d[i] * pivot);
        pivot = 1 - 0.0625 / pivot;
    }
    return std::abs(ratio - 1);
}

TEST(Symmetric, ATinyToleranceAlsoHoldsForTheWholeSpectrum)
{
    const int n = 41;
    const Diagonals T = valley(n);
    const Dense A = tridiagonal(T);
    for (const Precision p : precisions) {
        const Wanted all{'A', 0, n, {0, 0, 2 * p.smallest_normal()}};
        const Spectrum spectrum = syevr(p, A, 'V', 'L', true, all);
        expect_eigenpairs(p, A, spectrum);
        EXPECT_LT(error_of_determinant(T, spectrum.values), 2 * n * p.epsilon());
        EXPECT_LT(error_of_determinant(T, syevr(p, A, 'N', 'U', false, all).values), 2 * n * p.epsilon());
    }
}

TEST(Symmetric, QrKeepsSmallEigenvaluesBetweenLargeEndsAsTheReferenceDoes)
{
    const int n = 41;
    const Diagonals T = valley(n);
    const Precision p{'d'};
    const auto error = [&](Library library) {
        const Operand d = real_vector(p, T.d);
        const Operand e = real_vector(p, T.e);
        const Operand z(p, Dense(n, n), Role::Output);
        Call call(p, "steqr", "steqr", library);
        EXPECT_EQ(call.add({"I", &n, d.data(), e.data()}).add(z).add_work(2 * n, p.bytes(), false).run(), 0);
        return error_of_determinant(T, reals_of(d, n));
    };
    EXPECT_LT(error(exported), 10 * error(reference));
}

TEST(Symmetric, QueriesGiveTheReferencesLeastWorkspace)
{
    for (const Precision p : precisions) {
        for (const int n : {1, 2, 25, 26, 64, 65}) {
            for (const char job : {'N', 'V', 'I'}) {
                const auto query = [&](Library library) {
                    std::array<double, 4> sizes{};
                    Call call(p, "stedc", "stedc", library);
                    call.add({&job, &n, nullptr, nullptr, nullptr, &n, sizes.data()}).add(-1);
                    p.is_complex() ? call.add({&sizes[2]}).add(-1) : call;
                    EXPECT_EQ(call.add({&sizes[3]}).add(-1).run(), 0);
                    return sizes;
                };
                EXPECT_EQ(query(exported), query(reference)) << p.letter << job << n;
            }
        }
    }
}

TEST(Symmetric, GeneralizedProblemsAreTransformedAsByTheReference)
{
    Random random(3);
    for (const Precision p : precisions) {
        for (int variant = 0; variant < 6; ++variant) {
            const int n = variant < 2 ? random.between(1, 20) : random.between(97, 120);
            const char uplo = variant % 2 == 0 ? 'L' : 'U';
            const Dense A = block(hard_hermitian(random, p, n, Hard::Random), 0, 0, n, n, triangle(uplo));
            Dense L = block(hard_general(random, p, n, n, Hard::Random), 0, 0, n, n, triangle(uplo));
            L.for_each([&](int i, int j) { L(i, j) = i == j ? 9 + L(i, j).real() : L(i, j); });
            const auto transform = [&](Library library) {
                const Operand a(p, A, Role::Update, {}, {.padding = 1});
                const Operand b(p, L, library == reference ? Role::Update : Role::Input);
                EXPECT_EQ(Call(p, "sygst", "hegst", library)
                              .add(1 + variant % 3)
                              .add({&uplo, &n})
                              .add(a)
                              .add(b)
                              .run(),
                          0);
                EXPECT_TRUE(a.gaps_are_intact());
                return a.values();
            };
            EXPECT_LT(distance(p, transform(exported), transform(reference)), 2) << p.letter << variant;
        }
    }
}

TEST(Symmetric, CallsFinishWhicheverMemoryIsRefused)
{
    Random random(4);
    for (const Precision p : {Precision{'d'}, Precision{'c'}}) {
        const Dense A = hard_hermitian(random, p, 53, Hard::Random);
        const std::function<void()> calls[] = {
            [&] { expect_eigenpairs(p, A, syev(p, A, 'V', 'U', false)); },
            [&] { expect_eigenpairs(p, A, syev(p, A, 'V', 'L', true)); },
            [&] {
                expect_eigenpairs(p, A, syevr(p, A, 'V', 'L', true, {'I', 7, 5}));
            },
            [&] {
                expect_eigenpairs(p, A, syevr(p, A, 'V', 'U', false, {'I', 7, 30}));
            },
            [&] { check_tridiagonal(random, p, 53, Hard::Random, "stedc"); },
            [&] {
                check_reduction(random, p, 19, random.among({'L', 'U'}));
            },
        };
        for (const auto& call : calls) {
            int granted = 0;
            // The reference's syevr probes the arithmetic with Inf and NaN.
            while (refusing_memory(granted, [&] { Call::checks_flags = granted > 0, call(); })) {
                granted += 1 + granted / 6;
            }
            EXPECT_GT(granted, 0);
        }
    }
}

TEST(LargeSymmetric, HardMatrices)
{
    Random random(5);
    for (std::size_t i = 0; i < 2 * hard_kinds.size(); ++i) {
        const Hard kind = hard_kinds.at(i % hard_kinds.size());
        check_drivers(random, precisions.at(i % 4), random.between(300, 600), kind);
        check_tridiagonal(random, precisions.at(i % 2), random.between(300, 600), kind, "stedc");
    }
    for (const Hard kind : {Hard::Clustered, Hard::Graded, Hard::GluedWilkinson, Hard::RankDeficient,
                            Hard::NearlyOverflowing}) {
        check_drivers(random, {kind == Hard::Graded ? 's' : 'd'}, random.between(1950, 2000), kind);
    }
}

TEST(LargeSymmetric, ReductionsOnThreads)
{
    Random random(6);
    check_reduction(random, {'d'}, 1211, 'U');
    check_reduction(random, {'c'}, 613, 'L');
}

TEST(LargeSymmetric, SameBitsOnAnyThreads)
{
    const auto set_threads = reinterpret_cast<int (*)(int)>(exported("MORSE_Set_Num_Threads"));
    Random random(7);
    for (const Precision p : {Precision{'d'}, Precision{'c'}}) {
        const Dense A = hard_hermitian(random, p, 700, Hard::Random);
        const Dense B = hard_hermitian(random, p, p.is_complex() ? 900 : 2100, Hard::Random);
        const auto results = [&](int threads) {
            set_threads(threads);
            std::vector<double> all = syev(p, B, 'N', 'L', false).values;
            for (const Spectrum& some :
                 {syev(p, A, 'V', 'U', false), syevr(p, A, 'V', 'L', false, {'I', 100, 70})}) {
                all.insert(all.end(), some.values.begin(), some.values.end());
                some.vectors.for_each([&](int i, int j) { all.push_back(some.vectors(i, j).real()); });
            }
            set_threads(0);
            return all;
        };
        EXPECT_TRUE(results(1) == results(3));
    }
}

} // namespace
} // namespace morse::test
