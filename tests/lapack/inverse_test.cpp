// Inverses of singular, ill-conditioned and non-finite matrices, and LAPACKE's own checks and copies.
#include "support/hard_matrices.hpp"
#include "support/sweep.hpp"
#include "support/xerbla.hpp"

namespace morse::test {
namespace {

constexpr std::array orders{1, 2, 5, 17, 32, 33, 70};

Dense identity(int n)
{
    return with_unit_diagonal(Dense(n, n));
}

/// |X A - I| in units of epsilon |X| |A|.
double inverse_error(Precision precision, const Dense& X, const Dense& A)
{
    return frobenius_norm(multiply_add(1, X, A, -1, identity(A.rows()))) /
           (precision.epsilon() * frobenius_norm(X) * frobenius_norm(A));
}

int getri(Trial& trial, int n, const Operand& a, const Pivots& ipiv)
{
    if (trial.interface() != Interface::Fortran) {
        return trial.call_lapack("?getri", n, a, a.stride(), ipiv);
    }
    const Operand work = trial.place(Dense(n, 1), Role::Output, strided(1));
    return trial.call_lapack("?getri", n, a, a.stride(), ipiv, work, n);
}

void require_accuracy(Trial& trial, double error, double reference = 0)
{
    trial.require(error <= 4 * std::max(reference, 1.0), "the error is " + describe(Value(error)));
}

/// The reference's unblocked routines are the measure for a triangle and for its Hermitian product.
void check_accuracy(Trial& trial, char uplo, const Dense& T)
{
    const int n = T.rows();
    const Precision precision = trial.precision();
    const Operand ours = trial.place(T, Role::Update);
    const Operand theirs = trial.place(T, Role::Update);
    trial.call_lapack("?trtri", uplo, 'N', n, ours, ours.stride());
    trial.call_lapack("?trti2", uplo, 'N', n, theirs, theirs.stride());
    require_accuracy(trial, inverse_error(precision, trial.result(ours), T),
                     inverse_error(precision, trial.result(theirs), T));

    Dense F = scaled(std::exp2(-std::round(std::log2(frobenius_norm(T)))), T);
    for (int i = 0; i < n; ++i) {
        F(i, i) = std::abs(F(i, i));
    }
    const Operand a = trial.place(F, Role::Update);
    const Operand b = trial.place(F, Role::Update);
    F = a.values();
    const Dense A = uplo == 'L' ? product(F, op('C', F)) : product(op('C', F), F);
    trial.call_lapack("?potri", uplo, n, a, a.stride());
    trial.call_lapack("?trti2", uplo, 'N', n, b, b.stride());
    trial.call_lapack("?lauu2", uplo, n, b, b.stride());
    require_accuracy(trial, inverse_error(precision, mirrored('C', trial.result(a)), A),
                     inverse_error(precision, mirrored('C', trial.result(b)), A));
}

TEST(Inverse, IsBackwardStable)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : {3, 13, 30, 75}) {
            for (const Trouble trouble : troubles) {
                const Dense A = rounded(trial, troubled(trial, n, trouble));
                const Operand a = trial.place(A, Role::Update);
                const Pivots ipiv(n);
                ASSERT_EQ(trial.call_lapack("?getrf", n, n, a, a.stride(), ipiv), 0);
                const Dense U = block(trial.result(a), 0, 0, n, n, triangle('U'));
                ASSERT_EQ(getri(trial, n, a, ipiv), 0);
                require_accuracy(trial, inverse_error(trial.precision(), trial.result(a), A));
                check_accuracy(trial, 'U', U);
                check_accuracy(trial, 'L', op('C', U));

                const Operand x(trial.precision(), A, Role::Update);
                int info = -1;
                invoke<std::int64_t>(exported(trial.precision().spell("morse_?invert_batch")),
                                     std::int64_t{n}, std::int64_t{1}, x.data(), x.data(), &info);
                ASSERT_EQ(info, 0);
                require_accuracy(trial, inverse_error(trial.precision(), x.values(), A));
            }
        }
    });
}

TEST(Inverse, TheFirstZeroIsReportedAndNothingIsWritten)
{
    for_each_trial(6, [](Trial& trial) {
        const char uplo = trial.uplo().letter;
        for (const int n : orders) {
            const int p = trial.random().between(0, n - 1);
            Dense T = positive_definite(trial, uplo, n);
            T(p, p) = T(n - 1, n - 1) = 0;
            const Operand t = trial.place(T, Role::Input);
            const Operand full = trial.place(mirrored('C', T), Role::Input);
            EXPECT_EQ(trial.call_lapack("?trtri", uplo, 'N', n, t, t.stride()), p + 1);
            EXPECT_EQ(trial.call_lapack("?potri", uplo, n, t, t.stride()), p + 1);
            EXPECT_EQ(trial.call_lapack("?trtrs", uplo, 'T', 'N', n, n, t, t.stride(), full, full.stride()),
                      p + 1);
            EXPECT_EQ(getri(trial, n, full, Pivots(n)), p + 1);
        }
        trial.require_no_flags();
    });
}

TEST(Inverse, NaNAndInfSpread)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : {2, 17, 70}) {
            for (const double special : {not_a_number, infinity}) {
                Dense T = positive_definite(trial, 'L', n);
                T(n - 1, 0) = special;
                const Operand t = trial.place(T, Role::Update);
                EXPECT_EQ(trial.call_lapack("?potri", 'L', n, t, t.stride()), 0);
                EXPECT_FALSE(std::isfinite(frobenius_norm(trial.result(t))));
                const Operand a = trial.place(mirrored('C', T), Role::Update);
                const Pivots ipiv(n);
                std::fill_n(ipiv.data(), n, n);
                EXPECT_EQ(getri(trial, n, a, ipiv), 0);
                EXPECT_FALSE(std::isfinite(frobenius_norm(trial.result(a))));
            }
        }
    });
}

TEST(Inverse, AWorkspaceQueryTouchesOnlyWork)
{
    for_each_trial(1, [](Trial& trial) {
        const Operand a = trial.place(Dense(40, 40), Role::Unread);
        const Operand work = trial.place(Dense(1, 1), Role::Output, strided(1));
        EXPECT_EQ(trial.call_lapack("?getri", 40, a, a.stride(), a, work, -1), 0);
        EXPECT_EQ(trial.result(work)(0), 40.0);
    });
}

/// The two trials of each precision that have a layout.
template <class Body>
void for_each_layout(const Body& body)
{
    for_each_trial(3, [&](Trial& trial) {
        if (trial.interface() != Interface::Fortran) {
            body(trial, trial.interface() == Interface::RowMajor ? 101 : 102);
        }
    });
}

/// `form` is G for a general matrix, or a triangle's letter: in lower case if its diagonal is implied.
void check_nancheck(Trial& trial, char form, int n)
{
    const bool is_unit = form == 'l' || form == 'u';
    const Band band = form == 'G' ? Band{} : triangle(static_cast<char>(toupper(form)));
    const auto finds = [&](const Dense& A) {
        const Operand a =
            trial.place(A, Role::Input, {.diagonal = is_unit ? Diagonal::None : Diagonal::Whole});
        return form == 'G' ? trial.call_lapack("?ge_nancheck", n, A.columns(), a, a.stride())
                           : trial.call_lapack("?tr_nancheck", form, is_unit ? 'U' : 'N', n, a, a.stride());
    };
    Dense A(n, form == 'G' ? n + 2 : n, band, -infinity);
    EXPECT_EQ(finds(A), 0);
    const int j = trial.random().between(0, A.columns() - 1);
    const int i = trial.random().among({A.first_row(j), A.end_row(j) - 1});
    A(i, j) = trial.precision().is_complex() ? Value(1, not_a_number) : -not_a_number;
    EXPECT_EQ(finds(A), is_unit && i == j ? 0 : 1) << form << n;
}

TEST(Lapacke, FindsANaNWhereverItIsStoredAndNowhereElse)
{
    for_each_layout([](Trial& trial, int /*layout*/) {
        for (const int n : {1, 2, 5, 9, 33, 140}) {
            for (const char form : {'G', 'L', 'U', 'l', 'u'}) {
                check_nancheck(trial, form, n);
            }
        }
    });
}

void check_transposition(Trial& trial, int layout, char form, int n)
{
    const bool is_unit = form != 'G' && trial.random().one_in(2);
    const Storage storage{.diagonal = is_unit ? Diagonal::None : Diagonal::Whole};
    const Dense A = form == 'G' ? trial.matrix(n, n + 2) : trial.matrix(n, n, triangle(form));
    const Operand in = trial.place(A, Role::Input, storage);
    const Operand out(trial.precision(), A, Role::Output, storage,
                      {.row_major = layout == 102, .padding = 1});
    if (form == 'G') {
        trial.call_lapack("?ge_trans", n, n + 2, in, in.stride(), out, out.stride());
    } else {
        trial.call_lapack("?tr_trans", form, is_unit ? 'U' : 'N', n, in, in.stride(), out, out.stride());
    }
    const Dense B = trial.result(out);
    trial.compare(is_unit ? with_unit_diagonal(B) : B, is_unit ? with_unit_diagonal(A) : A);
}

TEST(Lapacke, TransposesWhatIsStoredAndNothingElse)
{
    for_each_layout([](Trial& trial, int layout) {
        for (const int n : {0, 1, 3, 7, 17, 33, 100}) {
            for (const char form : {'G', 'L', 'U'}) {
                check_transposition(trial, layout, form, n);
            }
        }
    });
}

TEST(Lapacke, KeepsTheReferencesCodesAndItsSwitch)
{
    for_each_layout([](Trial& trial, int /*layout*/) {
        const Operand a = trial.place(Dense(2, 2, {}, 1), Role::Input);
        const Pivots ipiv(2);
        EXPECT_EQ(trial.call_lapack("?potrf", 'L', 2, a, 1), -5);
        EXPECT_EQ(trial.call_lapack("?posv", 'L', 2, 2, a, 2, a, 1), -8);
        EXPECT_EQ(trial.call_lapack("?getrs", 'X', 2, 2, a, 2, ipiv, a, 2), -2);
        EXPECT_EQ(trial.call_lapack("?gesv", 2, 2, a, 2, ipiv, a, 1), -8);
        EXPECT_EQ(trial.call_lapack("?trtrs", 'L', 'N', 'N', 2, 2, a, 2, a, 1), -10);
        EXPECT_EQ(trial.call_lapack("?getri_work", 2, a, 2, ipiv, a, 1), -7);
        EXPECT_EQ(trial.call_lapack("?getrf", 0, 0, a, 0, ipiv),
                  trial.interface() == Interface::RowMajor ? 0 : -5);
        take_error_reports();

        const Operand nan = trial.place(Dense(2, 2, {}, not_a_number), Role::Update);
        EXPECT_EQ(trial.call_lapack("?potrf", 'L', 2, nan, nan.stride()), -4);
        invoke<void>(exported("LAPACKE_set_nancheck"), 0);
        EXPECT_EQ(trial.call_lapack("?potrf", 'L', 2, nan, nan.stride()), 1);
        invoke<void>(exported("LAPACKE_set_nancheck"), 1);
    });
    double x = 1;
    EXPECT_EQ(invoke<int>(exported("LAPACKE_dpotrf_work"), 7, 'L', 1, &x, 1), -1);
}

} // namespace
} // namespace morse::test
