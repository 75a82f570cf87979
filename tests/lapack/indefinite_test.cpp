// Bunch and Kaufman's method beyond its residuals: against the reference, and on special values.
#include "support/indefinite_factors.hpp"
#include "support/reference.hpp"
#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Library = void* (*)(const std::string& name);

/// One triangle of one kind of matrix, in one precision.
struct Form {
    Precision precision;
    char uplo;
    char trans;

    std::string name(const char* verb) const
    {
        return precision.spell(trans == 'C' ? "?he" : "?sy") + verb + "_";
    }

    /// The triangle, rounded to the precision.
    Dense half(const Dense& A) const
    {
        const Dense stored = block(A, 0, 0, A.rows(), A.rows(), triangle(uplo));
        return Operand(precision, trans == 'C' ? with_real_diagonal(stored) : stored, Role::Input).values();
    }

    std::pair<IndefiniteFactors, int> factor(Library library, const Dense& A) const
    {
        const int n = A.rows();
        const int lwork = 64 * n;
        const Operand a(precision, half(A), Role::Update, {}, {.padding = 3});
        const int lda = a.stride();
        const Operand work(precision, Dense(lwork, 1), Role::Update, strided(1));
        std::vector<int> pivots(n);
        int info = -1;
        invoke<void>(library(name("trf")), &uplo, &n, a.data(), &lda, pivots.data(), work.data(), &lwork,
                     &info, 1L);
        EXPECT_TRUE(a.gaps_are_intact());
        return {{uplo, trans, a.values(), pivots}, info};
    }

    Dense solve(Library library, const IndefiniteFactors& F, const Dense& B) const
    {
        const int n = B.rows();
        const int nrhs = B.columns();
        const Operand a(precision, F.factors, Role::Input);
        const Operand b(precision, B, Role::Update);
        int info = -1;
        invoke<void>(library(name("trs")), &uplo, &n, &nrhs, a.data(), &n, F.pivots.data(), b.data(), &n,
                     &info, 1L);
        EXPECT_EQ(info, 0);
        return b.values();
    }
};

template <class Body>
void for_each_form(const Body& body)
{
    for_each_trial(1, [&](Trial& trial) {
        for (const char trans : std::string(trial.precision().is_complex() ? "TC" : "T")) {
            for (const char uplo : {'L', 'U'}) {
                const Form form{trial.precision(), uplo, trans};
                SCOPED_TRACE(form.name("trf") + " " + uplo);
                body(trial, form);
            }
        }
    });
}

enum class Kind : unsigned char { Graded, BadlyScaled, NearlySingular, SaddlePoint, Huge, Tiny };

Dense hard_matrix(Trial& trial, const Form& form, Kind kind, int n)
{
    Dense A = mirrored(form.trans, trial.matrix(n, n, triangle('L'), Data::Fractions));
    const Dense G = trial.matrix(n, 2, {}, Data::Fractions);
    const Dense low_rank = product(G, op(form.trans, G));
    const int range = trial.precision().is_single() ? 20 : 100;
    A.for_each([&](int i, int j) {
        switch (kind) {
        case Kind::Graded:
            A(i, j) *= std::ldexp(1, -range * i / n - range * j / n);
            break;
        case Kind::BadlyScaled:
            A(i, j) *= std::ldexp(1, range * (i * 7 % 11 - 5) / 10 + range * (j * 7 % 11 - 5) / 10);
            break;
        case Kind::NearlySingular:
            A(i, j) = low_rank(i, j) + 16 * trial.precision().epsilon() * A(i, j);
            break;
        case Kind::SaddlePoint:
            A(i, j) = i % 3 == 0 && j % 3 == 0 ? 0 : A(i, j);
            break;
        default:
            A(i, j) *= std::ldexp(1, kind == Kind::Huge ? 3 * range : -3 * range);
        }
    });
    return mirrored(form.trans, form.half(A));
}

/// |A X - B| over |A| |X|.
double backward_error(const Dense& A, const Dense& X, const Dense& B)
{
    return frobenius_norm(multiply_add(1, A, X, -1, B)) / frobenius_norm(A) / frobenius_norm(X);
}

void check_accuracy(Trial& trial, const Form& form, const Dense& A)
{
    const auto [ours, info] = form.factor(exported, A);
    const IndefiniteFactors theirs = form.factor(reference, A).first;
    ASSERT_EQ(info, 0);
    ASSERT_TRUE(ours.are_well_formed());
    const auto allowed = [&](double error) { return 4 * std::max(error, form.precision.epsilon()); };
    const Dense probes = trial.matrix(A.rows(), 2);
    EXPECT_LE(backward_error(A, probes, ours.times(probes)),
              allowed(backward_error(A, probes, theirs.times(probes))));

    const Dense B = trial.matrix(A.rows(), trial.random().among({1, 6}), {}, Data::Fractions);
    const double most = allowed(backward_error(A, form.solve(reference, theirs, B), B));
    EXPECT_LE(backward_error(A, form.solve(exported, ours, B), B), most);
    EXPECT_LE(backward_error(A, form.solve(reference, ours, B), B), most);
    EXPECT_LE(backward_error(A, form.solve(exported, theirs, B), B), most);
}

TEST(Indefinite, HardMatricesAreSolvedAsAccuratelyAsByTheReferenceAndWithEithersFactors)
{
    for_each_form([](Trial& trial, const Form& form) {
        for (const int n : {7, 45, 171}) {
            for (const Kind kind : {Kind::Graded, Kind::BadlyScaled, Kind::NearlySingular, Kind::SaddlePoint,
                                    Kind::Huge, Kind::Tiny}) {
                SCOPED_TRACE(describe(n) + " kind " + describe(static_cast<int>(kind)));
                check_accuracy(trial, form, hard_matrix(trial, form, kind, n));
            }
        }
    });
}

/// Separate blocks of ones around a zero diagonal, in which every choice is a tie.
Dense ties(int n)
{
    Dense A(n, n);
    A.for_each([&](int i, int j) { A(i, j) = i != j && i % (n / 3) == j % (n / 3) ? 1 : 0; });
    return A;
}

TEST(Indefinite, PivotsAreTheReferencesAndTiesGoToTheFirst)
{
    for_each_form([](Trial& trial, const Form& form) {
        for (const int n : {6, 9, 57, 330}) {
            EXPECT_EQ(form.factor(exported, ties(n)).first.pivots,
                      form.factor(reference, ties(n)).first.pivots);
            // In single precision, rounding would decide some of the choices.
            if (!form.precision.is_single()) {
                const Dense A = trial.matrix(n, n, {}, Data::Fractions);
                EXPECT_EQ(form.factor(exported, A).first.pivots, form.factor(reference, A).first.pivots);
            }
        }
    });
}

TEST(Indefinite, TheFirstZeroPivotIsReportedAndTheFactorizationFinishes)
{
    for_each_form([](Trial& trial, const Form& form) {
        for (const int n : {1, 2, 8, 29, 40, 150}) {
            const int p = trial.random().between(0, n - 1);
            const int q = trial.random().between(0, n - 1);
            Dense A = trial.matrix(n, n, {}, Data::Fractions);
            A.for_each([&](int i, int j) { A(i, j) = i == p || j == p || i == q || j == q ? 0 : A(i, j); });
            A = mirrored(form.trans, form.half(A));
            const auto [F, info] = form.factor(exported, A);
            EXPECT_EQ(info, form.factor(reference, A).second);
            ASSERT_TRUE(F.are_well_formed());
            const Dense probes = trial.matrix(n, 2);
            EXPECT_LT(residual(form.precision, A, probes, F.times(probes)), 8);

            const Operand a = trial.place(form.half(A), Role::Update);
            const Operand b = trial.place(probes, Role::Input);
            const Operand work = trial.place(Dense(1, 1), Role::Output);
            EXPECT_EQ(trial.call_lapack(form.trans == 'C' ? "?hesv" : "?sysv", form.uplo, n, 2, a, a.stride(),
                                        Pivots(n), b, b.stride(), work, 1),
                      info);
        }
        trial.require_no_flags();
    });
}

TEST(Indefinite, NaNAndInfEndWithPivotsInRange)
{
    for_each_form([](Trial& trial, const Form& form) {
        for (const int n : {2, 7, 30, 100}) {
            for (const int count : {1, n, n * n}) {
                Dense A = trial.matrix(n, n, {}, Data::Fractions);
                const double special = trial.random().among({not_a_number, infinity});
                for (int k = 0; k < count; ++k) {
                    const int i = trial.random().between(0, n - 1);
                    const int j = trial.random().between(0, n - 1);
                    A(i, j) = A(j, i) = special;
                }
                const auto [F, info] = form.factor(exported, A);
                ASSERT_TRUE(info >= 0 && info <= n && F.are_well_formed());
                EXPECT_FALSE(std::isfinite(frobenius_norm(F.factors)));
                const Dense X = form.solve(exported, F, trial.matrix(n, 6, {}, Data::Fractions));
                EXPECT_TRUE(special == infinity || std::isnan(frobenius_norm(X)));
            }
        }
    });
}

TEST(Indefinite, SubnormalAndHugePivotsAreDividedBy)
{
    for_each_form([](Trial& trial, const Form& form) {
        for (const int n : {6, 90}) {
            for (const double scale : extreme_scales(form.precision)) {
                const Dense A = scaled(scale, ties(n));
                const auto [F, info] = form.factor(exported, A);
                ASSERT_EQ(info, 0);
                const Dense X = trial.matrix(n, trial.random().among({1, 12}));
                trial.compare(form.solve(exported, F, product(A, X)), X);
            }
        }
    });
}

TEST(Indefinite, ManyRightHandSidesGoThroughPanels)
{
    for (const Subject& subject : subjects(Group::Lapack)) {
        if (subject.name() == "ssysv" || subject.name() == "zhesv") {
            EXPECT_EQ(check(subject, {{403, 403, 330}, {411, 411, 321}}, {.fortran_only = true}).faults, "");
        }
    }
}

TEST(Indefinite, AWorkspaceQueryTouchesOnlyWork)
{
    for_each_trial(1, [](Trial& trial) {
        const Operand a = trial.place(Dense(40, 40), Role::Unread);
        const Operand work = trial.place(Dense(1, 1), Role::Output, strided(1));
        EXPECT_EQ(trial.call_lapack("?sytrf", 'U', 40, a, a.stride(), a, work, -1), 0);
        EXPECT_EQ(trial.call_lapack("?sysv", 'L', 40, 40, a, a.stride(), a, a, a.stride(), work, -1), 0);
        // Callers pass the same array on to sycon.
        EXPECT_GE(trial.result(work)(0).real(), 80);
    });
}

} // namespace
} // namespace morse::test
