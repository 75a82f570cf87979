// What LAPACK's drivers rely on in the auxiliaries, beyond their results on ordinary data.
#include <gtest/gtest.h>

#include "support/extensions.hpp"

namespace morse::test {
namespace {

/// Runs a check in each precision, with several seeds.
void for_each_trial(Data data, void (*body)(Trial& trial))
{
    for (const Precision precision : precisions) {
        for (std::uint64_t seed = 0; seed < 24; ++seed) {
            Trial trial(precision, 0, seed, {.data = data, .fortran_only = true});
            body(trial);
            EXPECT_EQ(trial.faults(), "");
        }
    }
}

Operand reals(const Trial& trial, const Dense& values)
{
    return {{trial.precision().is_single() ? 's' : 'd'}, values, Role::Input};
}

Dense real_fractions(Trial& trial, int count)
{
    Dense x(count, 1);
    x.for_each([&](int i, int) { x(i) = trial.random().fraction(20); });
    return x;
}

/// The eigenvalue drivers transform more lines when vectors are wanted, and must get the same bits.
template <class Transform>
void require_independent_lines(Trial& trial, int length, const Transform& transform)
{
    const Flag side = any_letter(trial, "LR");
    const char lines_as_columns = side.letter == 'L' ? 'N' : 'T';
    const auto transformed = [&](const Dense& lines) {
        const Dense C = op(lines_as_columns, lines);
        const Operand c = trial.place(C, Role::Update);
        const Operand work = trial.place(Dense(lines.columns(), length), Role::Output);
        transform(side, C.rows(), C.columns(), c, work);
        return op(lines_as_columns, trial.result(c));
    };
    const Dense all = trial.matrix(length, 110);
    const int first = trial.random().between(0, 50);
    const int count = trial.random().among({1, 2, 3, 7, 33, 60});
    trial.compare(transformed(block(all, 0, first, length, count)),
                  block(transformed(all), 0, first, length, count));
}

TEST(Auxiliary, LarfTreatsEveryLineAlike)
{
    for_each_trial(Data::Fractions, [](Trial& trial) {
        const int length = trial.random().between(1, 90);
        const Operand v = trial.place(trial.matrix(length, 1), Role::Input, strided(trial.increment(length)));
        const Scalar tau(trial.matrix(1, 1)(0));
        require_independent_lines(
            trial, length, [&](Flag side, int m, int n, const Operand& c, const Operand& work) {
                trial.call("?larf", side, m, n, v, v.stride(), tau, c, c.stride(), work);
            });
    });
}

TEST(Auxiliary, LarfbTreatsEveryLineAlike)
{
    for_each_trial(Data::Fractions, [](Trial& trial) {
        const int k = trial.random().between(1, 20);
        const int length = k + trial.random().between(0, 50);
        const Operand v = trial.place(trial.matrix(length, k), Role::Input);
        const Operand t = trial.place(trial.matrix(k, k), Role::Input);
        require_independent_lines(trial, length,
                                  [&](Flag side, int m, int n, const Operand& c, const Operand& work) {
                                      trial.call("?larfb", side, 'N', 'F', 'C', m, n, k, v, v.stride(), t,
                                                 t.stride(), c, c.stride(), work, work.stride());
                                  });
    });
}

TEST(Auxiliary, LasrTreatsEveryLineAlike)
{
    for_each_trial(Data::Fractions, [](Trial& trial) {
        const int length = trial.random().between(2, 90);
        const Operand cosines = reals(trial, real_fractions(trial, length - 1));
        const Operand sines = reals(trial, real_fractions(trial, length - 1));
        const Flag pivot = any_letter(trial, "VTB");
        const Flag direct = any_letter(trial, "FB");
        require_independent_lines(
            trial, length, [&](Flag side, int m, int n, const Operand& a, const Operand&) {
                trial.call("?lasr", side, pivot, direct, m, n, cosines, sines, a, a.stride());
            });
    });
}

TEST(Auxiliary, LasrSpreadsNoNaNThroughTheIdentity)
{
    for_each_trial(Data::WithNaN, [](Trial& trial) {
        constexpr int n = 19;
        const Dense A = trial.matrix(n, n);
        const Operand a = trial.place(A, Role::Update);
        trial.call("?lasr", any_letter(trial, "LR"), any_letter(trial, "VTB"), any_letter(trial, "FB"), n, n,
                   reals(trial, Dense(n - 1, 1, {}, 1)), reals(trial, Dense(n - 1, 1)), a, a.stride());
        trial.compare(trial.result(a), A);
    });
}

TEST(Auxiliary, LarfIgnoresWhatZerosWouldMultiply)
{
    for_each_trial(Data::Integers, [](Trial& trial) {
        // With v = (1, NaN, 0), the last row and the zero column stay as they are.
        const Flag side = any_letter(trial, "LR");
        const char as_left = side.letter == 'L' ? 'N' : 'T';
        Dense C(3, 2);
        C(0, 0) = 1;
        C(2, 0) = 5;
        C(2, 1) = 7;
        const Dense stored = op(as_left, C);
        const Operand c = trial.place(stored, Role::Update);
        const Operand v = trial.place(column({1, not_a_number, 0}), Role::Input, strided(1));
        trial.call("?larf", side, stored.rows(), stored.columns(), v, 1, Scalar(2), c, c.stride(),
                   trial.place(Dense(2, 1), Role::Output));
        C(0, 0) = C(1, 0) = not_a_number;
        trial.expect(c, [&] { return op(as_left, C); });
    });
}

TEST(Auxiliary, LarfgPassesNaNAndInfOn)
{
    for_each_trial(Data::Integers, [](Trial& trial) {
        Dense X(5, 1, {}, 1);
        X(trial.random().between(0, 4)) = trial.random().among({not_a_number, infinity});
        const Operand alpha = trial.place(column({X(0)}), Role::Update);
        const Operand x = trial.place(block(X, 1, 0, 4, 1), Role::Update, strided(1));
        const Operand tau = trial.place(Dense(1, 1), Role::Output);
        trial.call("?larfg", 5, alpha, x, 1, tau);
        trial.expect(alpha, [] { return column({not_a_number}); });
        trial.expect(tau, [] { return column({not_a_number}); });
    });
}

} // namespace
} // namespace morse::test
