// Special values. The sweeps cover zero scalars, odd increments, flags, and how a NaN spreads.
#include "support/sweep.hpp"

namespace morse::test {
namespace {

void multiply(Trial& trial, Value alpha, const Dense& A, const Dense& B, Value beta, const Operand& c)
{
    const Operand a = trial.place(A, Role::Input);
    const Operand b = trial.place(B, Role::Input);
    trial.call_with_layout("?gemm", no_transpose, no_transpose, A.rows(), B.columns(), A.columns(),
                           Scalar(alpha), a, a.stride(), b, b.stride(), Scalar(beta), c, c.stride());
}

TEST(Values, ZeroAlphaOrEmptyProductOnlyScales)
{
    for_each_trial(3, [](Trial& trial) {
        for (const int n : {1, 30, 300}) {
            for (const int k : {0, n}) {
                const Operand c = trial.place(Dense(n, n, {}, 5), Role::Update);
                multiply(trial, k == 0 ? 1 : 0, Dense(n, k, {}, not_a_number), Dense(k, n, {}, 1), 2, c);
                trial.compare(trial.result(c), Dense(n, n, {}, 10));
            }
        }
    });
}

TEST(Values, ZeroElementsDoNotStopNaN)
{
    for_each_trial(3, [](Trial& trial) {
        for (const int n : {1, 30, 200}) {
            const Dense spoiled(n, n, {}, not_a_number);
            const Operand c = trial.place(Dense(n, n), Role::Update);
            multiply(trial, 1, Dense(n, n, {}, infinity), Dense(n, n), 1, c);
            trial.compare(trial.result(c), spoiled);

            const Operand a = trial.place(spoiled, Role::Input);
            const Operand x = trial.place(Dense(n, 1), Role::Input, strided(1));
            const Operand y = trial.place(Dense(n, 1), Role::Update, strided(1));
            trial.call_with_layout("?gemv", trial.trans(), n, n, Scalar(1), a, a.stride(), x, 1, Scalar(1), y,
                                   1);
            trial.compare(trial.result(y), spoiled);
        }
    });
}

TEST(Values, ScalingByZeroKeepsNaN)
{
    for_each_trial(2, [](Trial& trial) {
        const Operand x = trial.place(column({not_a_number, infinity, 7}), Role::Update, strided(1));
        trial.call("?scal", 3, Scalar(0), x, 1);
        const Dense scaled = trial.result(x);
        EXPECT_TRUE(std::isnan(scaled(0).real()) && std::isnan(scaled(1).real()) && scaled(2) == 0.0);
    });
}

TEST(Values, OldScratchNeverReachesAResult)
{
    for (const int order : {5, 37, 131}) {
        for_each_trial(1, [](Trial& trial) {
            const Dense spoiled(300, 300, {}, {not_a_number, not_a_number});
            const Operand c = trial.place(spoiled, Role::Update);
            multiply(trial, 1, spoiled, spoiled, 1, c);
            trial.call_lapack("?getrf", 300, 300, c, c.stride(), Pivots(300));
        });
        EXPECT_EQ(check_everything(order), "");
    }
}

TEST(Values, IndexOfTheLargestAmongOnlyNaNIsTheFirst)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : {1, 7, 100, 300000}) {
            const Operand x = trial.place(Dense(n, 1, {}, not_a_number), Role::Input, strided(1));
            EXPECT_EQ(trial.call<int>("i?amax", n, x, 1), 1);
        }
    });
}

double norm(Trial& trial, const Dense& values)
{
    const std::string name = trial.precision().is_complex() ? "#?nrm2" : "?nrm2";
    const Operand x = trial.place(values, Role::Input, strided(trial.increment(values.rows())));
    return trial.precision().is_single() ? trial.call<float>(name, values.rows(), x, x.stride())
                                         : trial.call<double>(name, values.rows(), x, x.stride());
}

TEST(Values, NormNeitherOverflowsNorUnderflows)
{
    for_each_trial(2, [](Trial& trial) {
        const double tiny = trial.precision().smallest_normal();
        const double error = 4 * trial.precision().epsilon();
        for (const int n : {2, 67, 20001}) {
            for (const double scale :
                 {tiny / 256, tiny, std::sqrt(tiny) / 4096, 1 / std::sqrt(tiny), 0.5 / tiny}) {
                // Two elements anywhere, among others too small to matter.
                Dense x(n, 1, {}, scale > 1 ? tiny : 0);
                x(trial.random().between(0, n / 2 - 1)) = 3 * scale;
                x(trial.random().between(n / 2, n - 1)) =
                    trial.precision().is_complex() ? Value(0, -4 * scale) : -4 * scale;
                trial.expect_value(norm(trial, x), 5 * scale, error);
            }
        }
        for (const double scale : {tiny, 0x1p-9 / tiny}) {
            trial.expect_value(norm(trial, Dense(300 * 300, 1, {}, scale)), 300 * scale, error);
        }
        trial.require_no_flags();
        EXPECT_EQ(norm(trial, column({infinity, 1, -infinity})), infinity);
        EXPECT_TRUE(std::isnan(norm(trial, column({infinity, not_a_number, 1}))));
    });
    Trial trial({'d'}, 0, 0);
    EXPECT_DOUBLE_EQ(norm(trial, column({3e200, 4e200})), 5e200);
}

TEST(Values, ExtremeDiagonalsDivideWithoutOverflow)
{
    for_each_trial(36, [](Trial& trial) {
        const Flag side = trial.side();
        const Flag uplo = trial.uplo();
        const Flag trans = trial.trans();
        const char turn = side.letter == 'L' ? 'N' : 'T';
        for (const int n : {1, 4, 19, trial.interface() == Interface::Fortran ? 140 : 35}) {
            const Dense band = solvable_triangle(trial, n, triangle(uplo.letter, 2));
            const Dense X = trial.matrix(n, trial.random().between(1, n));
            const Dense x = trial.matrix(n, 1);
            for (const double scale : extreme_scales(trial.precision())) {
                const Dense A = scaled(scale, band);
                const Dense T = op(trans.letter, A);
                const Operand a = trial.place(block(A, 0, 0, n, n, triangle(uplo.letter)), Role::Input);
                const Dense B = op(turn, product(op(turn, T), X));
                const Operand b = trial.place(B, Role::Update);
                trial.call_with_layout("?trsm", side, uplo, trans, non_unit, B.rows(), B.columns(), Scalar(1),
                                       a, a.stride(), b, b.stride());
                trial.compare(trial.result(b), op(turn, X));

                const Operand y = trial.place(product(T, x), Role::Update, strided(1));
                trial.call_with_layout("?trsv", uplo, trans, non_unit, n, a, a.stride(), y, 1);
                trial.compare(trial.result(y), x);

                const Operand ab = trial.place(A, Role::Input, {Format::Banded});
                const Operand z = trial.place(product(T, x), Role::Update, strided(1));
                trial.call_with_layout("?tbsv", uplo, trans, non_unit, n, 2, ab, ab.stride(), z, 1);
                trial.compare(trial.result(z), x);
            }
        }
        trial.require_no_flags();
    });
}

TEST(Values, NegativeLengthsTouchNothing)
{
    for_each_trial(2, [](Trial& trial) {
        const Operand x = trial.place(Dense(4, 1), Role::Unread, strided(1));
        trial.call("?scal", -1, Scalar(2), x, 1);
        trial.call("?axpy", -2, Scalar(2), x, 1, x, -1);
        trial.call("?copy", -3, x, 1, x, 1);
        trial.call("?swap", -4, x, 1, x, 1);
        EXPECT_EQ(trial.call<int>("i?amax", -1, x, 1), 0);
    });
}

Operand scalar_operand(Trial& trial, Value value, Role role = Role::Update)
{
    return trial.place(column({value}), role, strided(1));
}

void check_rotg(Trial& trial, Value a, Value b, double scale)
{
    const double error = 8 * trial.precision().epsilon();
    const Operand r = scalar_operand(trial, a * scale);
    const Operand cosine(Precision{trial.precision().spell("#")[0]}, Dense(1, 1), Role::Output);
    const Operand sine = scalar_operand(trial, 0, Role::Output);
    const Operand z =
        scalar_operand(trial, b * scale, trial.precision().is_complex() ? Role::Input : Role::Update);
    trial.call("?rotg", r, z, cosine, sine);
    const double c = trial.result(cosine)(0).real();
    const Value s = trial.result(sine)(0);
    trial.expect_value(c * c + std::norm(s), 1, error);
    trial.expect_value(trial.result(r)(0) / scale, c * a + s * b, error);
    trial.require(std::abs(c * b - std::conj(s) * a) <= error * (std::abs(a) + std::abs(b)),
                  "b is not zeroed");
    if (!trial.precision().is_complex()) {
        const double inverse = c == 0 ? 1 : 1 / c;
        trial.expect_value(trial.result(z)(0), std::abs(a) > std::abs(b) || b == 0.0 ? s : inverse, error);
    }
}

TEST(Values, RotationZeroesTheSecondElementAtAnyScale)
{
    for_each_trial(2, [](Trial& trial) {
        const double tiny = trial.precision().smallest_normal();
        for (const double scale : {1.0, tiny, 0x1p-4 / tiny}) {
            for (int draw = 0; draw < 200; ++draw) {
                const Dense pair = trial.matrix(2, 1);
                check_rotg(trial, pair(0), pair(1), scale);
            }
        }
        trial.require_no_flags();
    });
}

/// The rotation that rotmg makes must take (x, y) to (x', 0) and keep d1 x^2 + d2 y^2.
void check_rotmg(Trial& trial, double d1, double d2, double x, double y)
{
    const Operand new_d1 = scalar_operand(trial, d1);
    const Operand new_d2 = scalar_operand(trial, d2);
    const Operand new_x = scalar_operand(trial, x);
    const Operand rotation = trial.place(Dense(5, 1), Role::Output, strided(1));
    trial.call("?rotmg", new_d1, new_d2, new_x, Scalar(y), rotation);
    const Operand xs = trial.place(column({x, 0}), Role::Update, strided(1));
    const Operand ys = trial.place(column({y, 1}), Role::Update, strided(1));
    trial.call("?rotm", 2, xs, 1, ys, 1, rotation);
    const double error = 16 * trial.precision().epsilon();
    const auto weighted = [&](int i) {
        return trial.result(new_d1)(0) * std::norm(trial.result(xs)(i)) +
               trial.result(new_d2)(0) * std::norm(trial.result(ys)(i));
    };
    trial.expect_value(trial.result(new_x)(0), trial.result(xs)(0), error);
    trial.expect_value(trial.result(new_d1)(0) * std::norm(trial.result(new_x)(0)), d1 * x * x + d2 * y * y,
                       error);
    trial.expect_value(weighted(0), d1 * x * x + d2 * y * y, error);
    trial.expect_value(weighted(1), d2, error);
}

TEST(Values, ModifiedRotationKeepsTheWeightedNorm)
{
    for_each_trial(2, [](Trial& trial) {
        for (int draw = 0; draw < 200 && !trial.precision().is_complex(); ++draw) {
            const double d1 = trial.random().among({0x1p-52, 0x1p-30, 0.5, 3.0, 0x1p30, 0x1p52});
            const double d2 = trial.random().among({0x1p-30, 0.25, 7.0, 0x1p30});
            const Dense pair = trial.matrix(2, 1);
            check_rotmg(trial, d1, d2, pair(0).real(), pair(1).real());
        }
    });
}

TEST(Values, Cabs1AddsTheSizesOfBothParts)
{
    const Scalar z({-3, 4});
    EXPECT_EQ(invoke<float>(exported("scabs1_"), &z.narrow), 7);
    EXPECT_EQ(invoke<double>(exported("dcabs1_"), &z.wide), 7);
}

} // namespace
} // namespace morse::test
