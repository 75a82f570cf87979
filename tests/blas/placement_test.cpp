// Results do not depend on where the data lie.
#include "support/sweep.hpp"

namespace morse::test {
namespace {

TEST(Placement, OffsetsBeyond32Bits)
{
    // The reference LAPACKE, which we link, transposes and checks with 32-bit offsets.
    const Conditions far_apart{.fortran_only = true, .far_apart = true};
    EXPECT_EQ(check_everything(4, far_apart) + check_everything(21, far_apart), "");
    for (const Group group : {Group::Level2, Group::Level3, Group::Lapack}) {
        for (const Subject& subject : subjects(group)) {
            const int n = group == Group::Lapack ? 620 : 150;
            if (subject.precision.letter == 'd' || subject.precision.letter == 'c') {
                EXPECT_EQ(check(subject, {{n, 130, 70}, {n, n, 3}}, far_apart).faults, "");
            }
        }
    }
}

/// The eigenvalue routines rely on this, to give the same values whichever vectors are wanted.
TEST(Placement, ABlockOfAProductHasTheBitsOfTheWhole)
{
    for_each_trial(27, [](Trial& trial) {
        const Flag transa = trial.trans();
        const Flag transb = trial.trans();
        Random& random = trial.random();
        const int m = random.between(1, random.among({12, 70, 260}));
        const int n = random.between(1, random.among({12, 70, 260}));
        const int k = random.between(1, random.among({4, 30, 132}));
        const Dense A = trial.matrix(m, k, {}, Data::Fractions);
        const Dense B = trial.matrix(k, n, {}, Data::Fractions);
        const Dense C = trial.matrix(m, n, {}, Data::Fractions);
        const Dense drawn = trial.matrix(2, 1, {}, Data::Fractions);
        const Scalar alpha(random.among<Value>({1, -1, drawn(0)}));
        const Scalar beta(random.among<Value>({0, 1, drawn(1)}));
        const auto multiply = [&](int i, int j, int rows, int columns) {
            const Operand a = trial.place(op(transa.letter, block(A, i, 0, rows, k)), Role::Input);
            const Operand b = trial.place(op(transb.letter, block(B, 0, j, k, columns)), Role::Input);
            const Operand c = trial.place(block(C, i, j, rows, columns), Role::Update);
            trial.call_with_layout("?gemm", transa, transb, rows, columns, k, alpha, a, a.stride(), b,
                                   b.stride(), beta, c, c.stride());
            return trial.result(c);
        };
        const Dense whole = multiply(0, 0, m, n);
        for (int draw = 0; draw < 8; ++draw) {
            const int rows = std::min(m, random.among({1, 2, random.between(1, 9), random.between(1, m), m}));
            const int columns =
                std::min(n, random.among({1, 2, random.between(1, 9), random.between(1, n), n}));
            const int i = random.between(0, m - rows);
            const int j = random.between(0, n - columns);
            trial.compare(multiply(i, j, rows, columns), block(whole, i, j, rows, columns));
        }
    });
}

} // namespace
} // namespace morse::test
