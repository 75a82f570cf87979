// The nonsymmetric eigenvalue routines, by their residuals and their formats.
#include <gtest/gtest.h>

#include "spectral/call.hpp"
#include "spectral/hard_matrices.hpp"
#include "spectral/refusal.hpp"
#include "spectral/residuals.hpp"
#include "support/reference.hpp"

namespace morse::test {
namespace {

Operand square(Precision p, const Dense& A)
{
    return {p, A, Role::Update, {}, {.padding = A.rows() % 3}};
}

/// Vectors that are not wanted must not be touched.
Operand vectors(Precision p, int n, bool are_wanted)
{
    const int order = are_wanted ? n : 1;
    return {p, Dense(order, order), are_wanted ? Role::Output : Role::Unread, {}, {.padding = n % 2}};
}

Dense values_if(bool are_wanted, const Operand& A)
{
    EXPECT_TRUE(!are_wanted || A.gaps_are_intact());
    return are_wanted ? A.values() : Dense(0, 0);
}

bool are_identical(const Dense& A, const Dense& B)
{
    return A.rows() == B.rows() && A.columns() == B.columns() &&
           (A.rows() == 0 || std::equal(&A(0, 0), &A(0, 0) + A.rows() * A.columns(), &B(0, 0)));
}

/// One complex array, or two real ones.
class Eigenvalues {
public:
    Eigenvalues(Precision p, int n)
        : is_complex_(p.is_complex()), re_(p, Dense(n, 1), Role::Output, strided(1)),
          im_(p, Dense(n, 1), Role::Output, strided(1))
    {
    }

    Call& add_to(Call& call) const
    {
        return is_complex_ ? call.add({re_.data()}) : call.add({re_.data(), im_.data()});
    }

    Dense values() const
    {
        Dense w = re_.values();
        const Dense im = is_complex_ ? Dense(w.rows(), 1) : im_.values();
        w.for_each([&](int i, int /*j*/) { w(i) += Value(0, im(i).real()); });
        return w;
    }

private:
    bool is_complex_;
    Operand re_;
    Operand im_;
};

/// The diagonal matrix of the eigenvalues, with a real block for each pair.
Dense diagonal_of(Precision p, const Dense& w)
{
    Dense D(w.rows(), w.rows(), {1, 1});
    for (int i = 0; i < w.rows(); ++i) {
        D(i, i) = p.is_complex() ? w(i) : w(i).real();
        if (!p.is_complex() && w(i).imag() != 0) {
            D(i, i + (w(i).imag() > 0 ? 1 : -1)) = w(i).imag();
        }
    }
    return D;
}

struct Result {
    Dense values;
    Dense left;
    Dense right; ///< Or the Schur vectors.
    Dense form;
};

/// Each of these takes the least workspace.
Result geev(Precision p, const Dense& A, char left, char right)
{
    const int n = A.rows();
    const Operand a = square(p, A);
    const Operand u = vectors(p, n, left == 'V');
    const Operand v = vectors(p, n, right == 'V');
    const Eigenvalues w(p, n);
    const int real_work = left == 'V' || right == 'V' ? 4 * n : 3 * n;
    Call call(p, "geev", "geev");
    w.add_to(call.add({&left, &right, &n}).add(a)).add(u).add(v);
    EXPECT_EQ(call.add_work(p.is_complex() ? 2 * n : real_work).add_reals(2 * n, false).run(), 0);
    EXPECT_TRUE(a.gaps_are_intact());
    return {w.values(), values_if(left == 'V', u), values_if(right == 'V', v), {0, 0}};
}

Result gees(Precision p, const Dense& A, char job)
{
    const int n = A.rows();
    const Operand a = square(p, A);
    const Operand z = vectors(p, n, job == 'V');
    const Eigenvalues w(p, n);
    Call call(p, "gees", "gees");
    w.add_to(call.add({&job, "N", nullptr, &n}).add(a).add(0)).add(z);
    EXPECT_EQ(call.add_work((p.is_complex() ? 2 : 3) * n).add_reals(n, false).add({nullptr}).run(), 0);
    return {w.values(), {0, 0}, values_if(job == 'V', z), values_if(true, a)};
}

/// What lies under the subdiagonal is poison, and Z is only multiplied if it is given.
Result hseqr(Precision p, Dense H, char job, int low, int high, const Dense* Z = nullptr)
{
    const int n = H.rows();
    H.for_each([&](int i, int j) { H(i, j) = i > j + 1 ? not_a_number : H(i, j); });
    const Operand h = square(p, H);
    const Operand z = Z != nullptr ? square(p, *Z) : vectors(p, n, false);
    const Eigenvalues w(p, n);
    Call call(p, "hseqr", "hseqr");
    w.add_to(call.add({&job, Z != nullptr ? "V" : "N", &n, &low, &high}).add(h)).add(z);
    EXPECT_EQ(call.add_work(n).run(), 0);
    return {w.values(), {0, 0}, values_if(Z != nullptr, z), values_if(true, h)};
}

/// Of S, or of Z S Z^H if Z is given.
Result trevc3(Precision p, const Dense& S, const Dense* Z)
{
    const int n = S.rows();
    const Operand s(p, S, Role::Update);
    const Operand u = Z != nullptr ? square(p, *Z) : vectors(p, n, true);
    const Operand v = Z != nullptr ? square(p, *Z) : vectors(p, n, true);
    int count = 0;
    Call call(p, "trevc3", "trevc3");
    call.add({"B", Z != nullptr ? "B" : "A", nullptr, &n}).add(s).add(u).add(v).add({&n, &count});
    EXPECT_EQ(call.add_work((p.is_complex() ? 2 : 3) * n).add_reals(n, true).run(), 0);
    EXPECT_EQ(count, n);
    return {{0, 0}, values_if(true, u), values_if(true, v), {0, 0}};
}

/// Eigenvector j, which may take two columns.
Dense vector_of(Precision p, const Dense& V, const Dense& w, int j)
{
    Dense x = block(V, 0, j, V.rows(), 1);
    if (!p.is_complex() && w(j).imag() != 0) {
        x.for_each([&](int i, int /*j*/) { x(i) += V(i, j + (w(j).imag() > 0 ? 1 : -1)) * Value(0, 1); });
    }
    return x;
}

/// Each vector has unit length and a real largest element, or else a largest |re| + |im| of 1.
void expect_normalized(Precision p, const Dense& V, const Dense& w, bool by_length)
{
    for (int j = 0; j < V.columns(); j += 1 + V.columns() / 20) {
        const int first = !p.is_complex() && w(j).imag() < 0 ? j - 1 : j;
        const Dense x = vector_of(p, V, w, first);
        double largest = 0;
        double largest_real = 0;
        x.for_each([&](int i, int /*j*/) {
            largest = std::max(largest, by_length ? std::abs(x(i)) : abs1(x(i)));
            largest_real = std::max(largest_real, x(i).imag() == 0 ? abs1(x(i)) : 0);
        });
        EXPECT_NEAR(by_length ? frobenius_norm(x) : largest, 1, 8 * p.epsilon());
        EXPECT_TRUE(!by_length || largest_real >= largest * (1 - 4 * p.epsilon()));
    }
}

void expect_eigenvectors(Precision p, const Dense& A, const Dense& w, const Result& found, bool by_length)
{
    const Dense D = diagonal_of(p, w);
    EXPECT_LT(similarity_residual(p, A, found.right, D), most_spectral_error);
    expect_normalized(p, found.right, w, by_length);
    if (found.left.rows() > 0) {
        EXPECT_LT(similarity_residual(p, op('C', A), found.left, op('C', D)), most_spectral_error);
        expect_normalized(p, found.left, w, by_length);
    }
}

void expect_schur_form(Precision p, const Dense& A, const Result& found)
{
    const int n = A.rows();
    const Dense& S = found.form;
    EXPECT_LT(orthogonality_loss(p, found.right), most_spectral_error);
    EXPECT_LT(similarity_residual(p, A, found.right, S), most_spectral_error);
    for (int j = 0; j < n; ++j) {
        const Value w = found.values(j);
        const bool starts_pair = !p.is_complex() && w.imag() > 0;
        ASSERT_EQ(S(j, j), p.is_complex() ? w : w.real());
        ASSERT_EQ(
            frobenius_norm(block(S, j + 1 + (starts_pair ? 1 : 0), j, n - j - 1 - (starts_pair ? 1 : 0), 1)),
            0);
        if (starts_pair) {
            ASSERT_EQ(found.values(j + 1), std::conj(w));
            ASSERT_NEAR(S(j, j + 1).real() / w.imag() * (S(j + 1, j).real() / w.imag()), -1, 8 * p.epsilon());
        }
    }
}

void check_drivers(Precision p, const Dense& A)
{
    const Result both = geev(p, A, 'V', 'V');
    expect_eigenvectors(p, A, both.values, both, true);
    EXPECT_TRUE(are_identical(geev(p, A, 'N', 'N').values, both.values));
    const Result schur = gees(p, A, 'V');
    expect_schur_form(p, A, schur);
    if (A.rows() < 50) {
        EXPECT_TRUE(are_identical(geev(p, A, 'V', 'N').left, both.left));
        EXPECT_TRUE(are_identical(geev(p, A, 'N', 'V').right, both.right));
        EXPECT_TRUE(are_identical(gees(p, A, 'N').form, schur.form));
    }
}

Dense from_formula(int n, const std::function<double(int i, int j)>& element)
{
    Dense A(n, n);
    A.for_each([&](int i, int j) { A(i, j) = static_cast<float>(element(i, j)); });
    return A;
}

/// Hessenberg matrices on which shifts stall, bulges vanish, blocks cannot be exchanged, or vectors overflow.
std::vector<Dense> awkward_matrices(int n)
{
    const auto on = [](int i, int j, int diagonal) { return j - i == diagonal ? 1.0 : 0.0; };
    return {from_formula(n, [=](int i, int j) { return on(i, j, -1) + on(i, j, n - 1); }),
            from_formula(n, [=](int i, int j) { return on(i, j, 1) - on(i, j, -1); }),
            from_formula(n, [=](int i, int j) { return on(i, j, -1); }),
            from_formula(n, [=](int i, int j) { return j >= i ? 1 : 0; }),
            from_formula(n, [=](int i, int j) { return (j >= i && j <= i + 3 ? 1 : 0) - on(i, j, -1); }),
            from_formula(n, [=](int i, int j) { return j >= i - 1 ? n - std::max(i, j) : 0; }),
            from_formula(n,
                         [=](int i, int j) {
                             return (on(i, j, 1) - on(i, j, -1)) * (std::min(i, j) % 2 == 0 ? 1 : 1e-7);
                         }),
            from_formula(n,
                         [=](int i, int j) {
                             return on(i, j, 2) + (on(i, j, 1) - on(i, j, -1)) * (1 - std::min(i, j) % 2);
                         }),
            from_formula(n,
                         [=](int i, int j) {
                             return j >= i - 1 ? std::cos(i * j) * std::pow(1e-15, 2 - (i + j) / (1.0 * n))
                                               : 0;
                         }),
            Dense(n, n)};
}

/// Random, and triangular outside these rows and columns, which count from 1.
Dense partly_triangular(Random& random, Precision p, int n, int low, int high)
{
    Dense A = hard_general(random, p, n, n, Hard::Random);
    A.for_each([&](int i, int j) { A(i, j) = i > j && (j + 1 < low || i + 1 > high) ? 0 : A(i, j); });
    return A;
}

std::string label(Precision p, int n, const std::string& kind)
{
    return p.spell("? of order ") + std::to_string(n) + ", " + kind;
}

TEST(Nonsymmetric, DriversSolveHardMatrices)
{
    Random random(1);
    for (const Precision p : precisions) {
        for (const Hard kind : hard_kinds) {
            for (const int n :
                 {1, 2, 3, random.between(4, 12), random.between(13, 45), random.between(91, 110)}) {
                SCOPED_TRACE(label(p, n, name_of(kind)));
                check_drivers(p, n % 2 == 0 ? hard_general(random, p, n, n, kind)
                                            : hard_hermitian(random, p, n, kind));
            }
        }
    }
}

TEST(Nonsymmetric, AwkwardMatricesConvergeAndTheirVectorsStayInRange)
{
    for (const Precision p : precisions) {
        for (const int n : {4, 23, 96}) {
            int number = 0;
            for (const Dense& H : awkward_matrices(n)) {
                SCOPED_TRACE(label(p, n, std::to_string(number++)));
                const Dense identity = with_unit_diagonal(Dense(n, n));
                const Result schur = hseqr(p, H, 'S', 1, n, &identity);
                expect_schur_form(p, H, schur);
                EXPECT_TRUE(are_identical(hseqr(p, H, 'E', 1, n).values, schur.values));
                expect_eigenvectors(p, schur.form, schur.values, trevc3(p, schur.form, nullptr), false);
            }
        }
    }
}

/// The right vectors from any real driver, through LAPACKE. B is the identity.
Result right_vectors(Precision p, const std::string& driver, const Dense& A)
{
    const int n = A.rows();
    const Operand a(p, A, Role::Update);
    const Operand b(p, with_unit_diagonal(Dense(n, n)), Role::Update);
    const Operand v(p, Dense(n, n), Role::Output);
    const Operand re(p, Dense(n, 1), Role::Output);
    const Operand im(p, Dense(n, 1), Role::Output);
    std::vector<double> unused(n);
    void* const x = unused.data();
    std::array<int, 2> bounds{};
    const auto call = [&](auto... arguments) {
        EXPECT_EQ(invoke<int>(exported(p.spell("LAPACKE_?" + driver)), 102, arguments...), 0);
    };
    if (driver == "geev") {
        call('N', 'V', n, a.data(), n, re.data(), im.data(), x, 1, v.data(), n);
    } else if (driver == "geevx") {
        call('N', 'N', 'V', 'N', n, a.data(), n, re.data(), im.data(), x, 1, v.data(), n, bounds.data(),
             &bounds[1], x, x, x, x);
    } else if (driver == "ggevx") {
        call('N', 'N', 'V', 'N', n, a.data(), n, b.data(), n, re.data(), im.data(), x, x, 1, v.data(), n,
             bounds.data(), &bounds[1], x, x, x, x, x, x);
    } else {
        call('N', 'V', n, a.data(), n, b.data(), n, re.data(), im.data(), x, x, 1, v.data(), n);
    }
    return {multiply_add(Value(0, 1), im.values(), Dense(1, 1, {}, 1), 1, re.values()),
            {0, 0},
            v.values(),
            {0, 0}};
}

void check_underflowing_pair(Precision p, const std::string& driver, double unit)
{
    SCOPED_TRACE(p.letter + driver);
    // The imaginary parts are 0.37 units.
    const std::array elements{0, 1, 0, 0, 0, 1, -3, 1, 2};
    const Dense A = from_formula(3, [&](int i, int j) { return elements.at(i + 3 * j); });
    const Result found = right_vectors(p, driver, scaled(unit, A));
    const int first = found.values(0).imag() > 0 ? 0 : 1;
    ASSERT_GT(found.values(first).imag(), 0);
    ASSERT_LT(found.values(first + 1).imag(), 0);
    const Dense x = vector_of(p, found.right, found.values, first);
    const Dense value = scaled(std::pow(frobenius_norm(x), -2), product(op('C', x), product(A, x)));
    EXPECT_NEAR(value(0).imag(), 0.37, 0.01);
    EXPECT_LT(residual(p, A, x, product(x, value)), most_spectral_error);
}

TEST(Nonsymmetric, APairStaysOneWhenItsImaginaryPartsUnderflow)
{
    for (const Precision p : {Precision{'s'}, Precision{'d'}}) {
        const double least = p.is_single() ? 0x1p-149 : 0x1p-1074;
        for (const char* driver : {"geev", "geevx", "ggev", "ggev3", "ggevx"}) {
            check_underflowing_pair(p, driver, least);
        }
        EXPECT_TRUE(refusing_memory(0, [&] { check_underflowing_pair(p, "geev", least); }));
    }
}

TEST(Nonsymmetric, SmallElementsOfAGradedMatrixAreNotTakenForNoise)
{
    for (const Precision p : precisions) {
        // The eigenvalues of a graded matrix are nearly its pivots: 400^(4.5 - k) (k + 2) / (k + 1).
        const Dense graded =
            from_formula(12, [](int i, int j) { return (i == j ? 2 : 1) * std::pow(0.05, i + j - 9); });
        const Dense w = gees(p, graded, 'N').values;
        for (int k = 0; k < 12; ++k) {
            EXPECT_NEAR(w(k).real() * std::pow(400, k - 4.5), (k + 2.0) / (k + 1), 1e-2) << p.letter;
        }
    }
}

TEST(Nonsymmetric, StepsKeepToTheirRowsAndToTheReferencesFormat)
{
    Random random(2);
    for (const Precision p : precisions) {
        for (const int n : {2, 7, 38, 211}) {
            SCOPED_TRACE(label(p, n, "in steps"));
            const int low = random.between(1, 1 + n / 5);
            const int high = n - random.between(0, n / 5);
            const Dense A = partly_triangular(random, p, n, low, high);
            const Operand a = square(p, A);
            const Operand tau(p, Dense(n - 1, 1), Role::Output, strided(1));
            EXPECT_EQ(
                Call(p, "gehrd", "gehrd").add({&n, &low, &high}).add(a).add({tau.data()}).add_work(n).run(),
                0);
            const Dense reduced = values_if(true, a);
            const auto form_q = [&](Library library) {
                const Operand q = square(p, reduced);
                Call call(p, "orghr", "unghr", library);
                EXPECT_EQ(call.add({&n, &low, &high}).add(q).add({tau.data()}).add_work(high - low).run(), 0);
                return values_if(true, q);
            };
            const Dense Q = form_q(exported);
            const Dense H = block(reduced, 0, 0, n, n, {1, Band::all});
            EXPECT_LT(similarity_residual(p, A, n < 50 ? form_q(reference) : Q, H), most_spectral_error);

            const Result schur = hseqr(p, reduced, 'S', low, high, &Q);
            expect_schur_form(p, A, schur);
            expect_eigenvectors(p, A, schur.values, trevc3(p, schur.form, &schur.right), false);
        }
    }
}

TEST(Nonsymmetric, BalancingIsTheReferences)
{
    Random random(3);
    for (const Precision p : precisions) {
        for (const int n : {1, 5, 14, 33}) {
            SCOPED_TRACE(label(p, n, "unbalanced"));
            const Dense B = partly_triangular(random, p, n, 1 + n / 4, n - n / 4);
            Dense A(n, n);
            A.for_each([&](int i, int j) {
                A(i, j) = B(i * 13 % n, j * 13 % n) * std::ldexp(1, 3 * (i % 4 - j % 4));
            });
            for (const char* job : {"N", "P", "S", "B"}) {
                const auto balanced = [&](Library library) {
                    const Operand a = square(p, A);
                    const Operand scale({p.is_single() ? 's' : 'd'}, Dense(n, 1), Role::Output, strided(1));
                    std::array<int, 2> bounds{};
                    Call call(p, "gebal", "gebal", library);
                    EXPECT_EQ(call.add({job, &n}).add(a).add({bounds.data(), &bounds[1], scale.data()}).run(),
                              0);
                    return Result{
                        column({1.0 * bounds[0], 1.0 * bounds[1]}), scale.values(), {0, 0}, a.values()};
                };
                const Result ours = balanced(exported);
                const Result theirs = balanced(reference);
                EXPECT_TRUE(are_identical(ours.values, theirs.values) &&
                            are_identical(ours.left, theirs.left) && are_identical(ours.form, theirs.form))
                    << job;
            }
            const Result found = geev(p, A, 'V', 'V');
            expect_eigenvectors(p, A, found.values, found, true);
        }
    }
}

TEST(Nonsymmetric, InverseIterationGetsOverAnUnluckyStart)
{
    for (const Precision p : precisions) {
        // From a vector of ones, the second element would be 16 epsilon.
        const int n = 2;
        const Operand h =
            square(p, from_formula(n, [](int i, int j) { return i == j ? 1 + i : j * 0.9375; }));
        const Operand w(p, column({1 + p.epsilon(), 2}), Role::Update, strided(1));
        const Operand im(p, Dense(n, 1), Role::Input, strided(1));
        const Operand x(p, Dense(n, 1), Role::Output);
        std::array select{1, 0};
        Call call(p, "hsein", "hsein");
        call.add({"R", "N", "N", select.data(), &n}).add(h).add({w.data()});
        (p.is_complex() ? call : call.add({im.data()})).add({nullptr}).add(1).add(x).add(1).add(0);
        EXPECT_EQ(call.add_work(8, p.bytes(), false).add_reals(n, false).add(0).add(0).run(), 0);
        EXPECT_LE(abs1(x.values()(1)), 4 * p.epsilon() * abs1(x.values()(0))) << p.letter;
    }
}

TEST(Nonsymmetric, DriversFinishWhenMemoryIsRefused)
{
    Random random(4);
    for (const Precision p : precisions) {
        const Dense A = hard_general(random, p, 60, 60, Hard::Random);
        const auto solve = [&] {
            // The reference probes the arithmetic.
            Call::checks_flags = false;
            const Result found = geev(p, A, 'V', 'V');
            expect_eigenvectors(p, A, found.values, found, true);
            expect_schur_form(p, A, gees(p, A, 'V'));
        };
        int granted = 0;
        while (refusing_memory(granted, solve)) {
            ++granted;
        }
        EXPECT_GT(granted, 0);
    }
}

TEST(LargeNonsymmetric, DriversSolveHardMatrices)
{
    Random random(5);
    for (const Hard kind : hard_kinds) {
        const Precision p = precisions[static_cast<std::size_t>(kind) % precisions.size()];
        const int n = random.between(400, 620);
        SCOPED_TRACE(label(p, n, name_of(kind)));
        check_drivers(p, hard_general(random, p, n, n, kind));
    }
}

TEST(LargeNonsymmetric, RoundingNoiseIsNotReduced)
{
    for (const Precision p : precisions) {
        const Dense ones = from_formula(60, [](int /*i*/, int /*j*/) { return 1; });
        const Result found = geev(p, ones, 'V', 'V');
        expect_eigenvectors(p, ones, found.values, found, true);
        const Result schur = gees(p, ones, 'V');
        expect_schur_form(p, ones, schur);
        EXPECT_EQ(frobenius_norm(block(schur.form, 10, 10, 50, 50)), 0) << p.letter;
    }
    // In panels, it shrinks more slowly.
    const Dense ones = from_formula(620, [](int /*i*/, int /*j*/) { return 1; });
    const Result schur = gees({'s'}, ones, 'V');
    // The errors of a sum of equal terms grow as n, which is LAPACK's unit, and not as its root.
    EXPECT_LT(similarity_residual({'s'}, ones, schur.right, schur.form) / std::sqrt(620), 2);
    EXPECT_EQ(frobenius_norm(block(schur.form, 500, 500, 120, 120)), 0);
}

TEST(LargeNonsymmetric, WindowsWithinWindows)
{
    Random random(6);
    const Precision p{'s'};
    const Dense A = hard_general(random, p, 2001, 2001, Hard::Random);
    const Result found = geev(p, A, 'N', 'V');
    expect_eigenvectors(p, A, found.values, found, true);
}

TEST(LargeNonsymmetric, ThreadsChangeNoBit)
{
    Random random(7);
    for (const Precision p : {Precision{'d'}, Precision{'c'}}) {
        const Dense A = hard_general(random, p, 637, 637, Hard::Random);
        const auto on_threads = [&](int threads) {
            invoke<int>(exported("MORSE_Set_Num_Threads"), threads);
            Result found = geev(p, A, 'V', 'V');
            invoke<int>(exported("MORSE_Set_Num_Threads"), 0);
            return found;
        };
        const Result one = on_threads(1);
        const Result many = on_threads(5);
        EXPECT_TRUE(are_identical(one.values, many.values) && are_identical(one.left, many.left) &&
                    are_identical(one.right, many.right));
    }
}

} // namespace
} // namespace morse::test
