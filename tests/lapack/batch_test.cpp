// The routines of morse_batch.h.
#include <cfenv>

#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Members = std::vector<Dense>;
using Long = std::int64_t;

constexpr std::array orders{0, 1, 2, 3, 4, 5, 8, 9, 12, 16, 17, 19, 24, 25, 33};

/// Members side by side in one guarded operand. Outside their band they hold NaN, which must stay.
class Batch {
public:
    Batch(Precision precision, const Members& members, Role role, int padding = 0)
        : shape_(members.front()), operand_(precision, joined(members), role, {}, {.padding = padding})
    {
    }

    void* data() const { return operand_.data(); }
    Long ld() const { return operand_.stride(); }
    Long stride() const { return ld() * shape_.columns(); }

    Members members(int count) const
    {
        EXPECT_TRUE(operand_.gaps_are_intact());
        const Dense all = operand_.values();
        Members found;
        int numbers = 0;
        for (int k = 0; k < count; ++k) {
            found.push_back(
                block(all, 0, k * shape_.columns(), shape_.rows(), shape_.columns(), shape_.band()));
            found.back().for_each(
                [&](int i, int j) { numbers += std::isnan(found.back()(i, j).real()) ? 0 : 1; });
        }
        all.for_each([&](int i, int j) { numbers -= std::isnan(all(i, j).real()) ? 0 : 1; });
        EXPECT_EQ(numbers, 0) << "the other triangle was written";
        return found;
    }

private:
    static Dense joined(const Members& members)
    {
        const int columns = members.front().columns();
        Dense all(members.front().rows(), columns * static_cast<int>(members.size()), {}, not_a_number);
        int first = 0;
        for (const Dense& member : members) {
            member.for_each([&](int i, int j) { all(i, first + j) = member(i, j); });
            first += columns;
        }
        return all;
    }

    Dense shape_;
    Operand operand_;
};

template <class Argument>
auto widened(Argument argument)
{
    return static_cast<std::conditional_t<std::is_same_v<Argument, int>, Long, Argument>>(argument);
}

template <class... Arguments>
Long call(const Trial& trial, const std::string& name, Arguments... arguments)
{
    void* function = exported(trial.precision().spell("morse_?" + name + "_batch"));
    std::feclearexcept(FE_ALL_EXCEPT);
    return invoke<Long>(function, widened(arguments)...);
}

int flags()
{
    return std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
}

Members draw(Trial& trial, int count, int rows, int columns)
{
    Members members;
    members.reserve(count);
    for (int k = 0; k < count; ++k) {
        members.push_back(trial.matrix(rows, columns, {}, Data::Fractions));
    }
    return members;
}

/// Makes a column of one member zero, and returns the info that this member must get.
int make_singular(Trial& trial, Dense& A)
{
    const int steps = std::min(A.rows(), A.columns());
    const int j = steps == 0 ? -1 : trial.random().between(0, steps - 1);
    for (int i = 0; j >= 0 && i < A.rows(); ++i) {
        A(i, j) = 0;
    }
    return j + 1;
}

void require_solution(Trial& trial, const Dense& A, const Dense& X, const Dense& B)
{
    trial.require(residual(trial.precision(), A, X, B) < 8,
                  "a large residual at order " + describe(A.rows()));
}

Members inverses(Trial& trial, const Members& A, const Pivots& info)
{
    const Batch a(trial.precision(), A, Role::Input);
    const Batch x(trial.precision(), A, Role::Output);
    EXPECT_GE(call(trial, "invert", A[0].rows(), info.size(), a.data(), x.data(), info.data()), 0);
    return x.members(info.size());
}

TEST(Batched, InvertsAllButTheSingularMember)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : orders) {
            const int count = trial.random().between(1, n < 20 ? 35 : 6);
            Members A = draw(trial, count, n, n);
            const int singular = trial.random().between(0, count - 1);
            const int expected = make_singular(trial, A[singular]);
            const Pivots info(count);
            const Members X = inverses(trial, A, info);
            EXPECT_EQ(flags(), 0) << n;
            for (int k = 0; k < count; ++k) {
                EXPECT_EQ(info[k], k == singular ? expected : 0);
                if (k != singular) {
                    require_solution(trial, X[k], A[k], with_unit_diagonal(Dense(n, n)));
                }
            }
        }
    });
}

/// The batches are large enough for threads.
TEST(Batched, AMemberHasTheSameBitsInAnyCompany)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : {3, 11, 40}) {
            Members A = draw(trial, 20000 / (n * n), n, n);
            A[1](0, 1) = not_a_number;
            A[2](n - 1, 0) = infinity;
            A[4] = scaled(trial.precision().smallest_normal(), A[4]);
            const int count = static_cast<int>(A.size());
            wake_workers();
            const Members X = inverses(trial, A, Pivots(count));
            EXPECT_FALSE(std::isfinite(frobenius_norm(X[1])));
            for (const int k : {0, 3, 5, count / 2, count - 1}) {
                trial.compare(inverses(trial, {A[k]}, Pivots(1))[0], X[k]);
            }
        }
    });
}

void check_lu_batch(Trial& trial, int m, int n)
{
    const int count = trial.random().between(1, n < 20 ? 20 : 5);
    const int padding = trial.random().among({0, 2});
    const int steps = std::min(m, n);
    Members A = draw(trial, count + 1, m, n);
    const int expected = make_singular(trial, A.back());
    const Batch a(trial.precision(), A, Role::Update, padding);
    const Pivots ipiv((count + 1) * steps);
    const Pivots info(count + 1);
    ASSERT_EQ(
        call(trial, "getrf", m, n, count + 1, a.data(), a.ld(), a.stride(), ipiv.data(), steps, info.data()),
        0);
    EXPECT_EQ(flags(), 0);
    const Members LU = a.members(count + 1);
    for (int k = 0; k <= count; ++k) {
        EXPECT_EQ(info[k], k == count ? expected : 0);
        const Pivots own(steps);
        std::copy_n(ipiv.data() + k * steps, steps, own.data());
        check_lu(trial, A[k], LU[k], own);
    }
    for (const char trans : std::string(m == n ? "NTC" : "")) {
        const int nrhs = trial.random().among({0, 1, 1, 3, 26});
        const int step = trial.random().among({0, 1, 1});
        const Members B = draw(trial, count, n, nrhs);
        const Batch b(trial.precision(), B, Role::Update, padding);
        ASSERT_EQ(call(trial, "getrs", trans, n, nrhs, count, a.data(), a.ld(), step * a.stride(),
                       ipiv.data(), step * n, b.data(), b.ld(), b.stride()),
                  0);
        EXPECT_EQ(flags(), 0);
        const Members X = b.members(count);
        for (int k = 0; k < count; ++k) {
            require_solution(trial, op(trans, A[step * k]), X[k], B[k]);
        }
    }
}

TEST(Batched, FactorsAndSolvesByLu)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : orders) {
            check_lu_batch(trial, n, n);
        }
        check_lu_batch(trial, 7, 4);
        check_lu_batch(trial, 3, 9);
    });
}

void check_cholesky_batch(Trial& trial, char uplo, int n)
{
    const int count = trial.random().between(1, n < 20 ? 20 : 5);
    const int padding = trial.random().among({0, 2});
    Members A;
    for (int k = 0; k <= count; ++k) {
        A.push_back(positive_definite(trial, uplo, n));
    }
    const int bad_minor = trial.random().between(std::min(n, 1), n);
    if (n > 0) {
        A.back()(bad_minor - 1, bad_minor - 1) = -1;
    }
    const Batch a(trial.precision(), A, Role::Update, padding);
    const Pivots info(count + 1);
    ASSERT_EQ(call(trial, "potrf", uplo, n, count + 1, a.data(), a.ld(), a.stride(), info.data()), 0);
    EXPECT_EQ(flags(), 0);
    EXPECT_EQ(info[count], bad_minor);

    const int nrhs = trial.random().among({1, 1, 3, 26});
    const Members B = draw(trial, count, n, nrhs);
    const Batch b(trial.precision(), B, Role::Update, padding);
    ASSERT_EQ(call(trial, "potrs", uplo, n, nrhs, count, a.data(), a.ld(), a.stride(), b.data(), b.ld(),
                   b.stride()),
              0);
    EXPECT_EQ(flags(), 0);
    const Members F = a.members(count + 1);
    const Members X = b.members(count);
    for (int k = 0; k < count; ++k) {
        EXPECT_EQ(info[k], 0);
        const Dense L = uplo == 'L' ? F[k] : op('C', F[k]);
        require_solution(trial, L, op('C', L), mirrored('C', A[k]));
        require_solution(trial, mirrored('C', A[k]), X[k], B[k]);
    }
}

TEST(Batched, FactorsAndSolvesByCholesky)
{
    for_each_trial(1, [](Trial& trial) {
        for (const int n : orders) {
            check_cholesky_batch(trial, 'L', n);
            check_cholesky_batch(trial, 'U', n);
        }
    });
}

TEST(Batched, CountsOperationsAndRefusesIllegalArguments)
{
    for_each_trial(1, [](Trial& trial) {
        const Batch a(trial.precision(), draw(trial, 5, 3, 3), Role::Update);
        const Pivots info(5);
        // 33 multiplications and 12 additions for each.
        EXPECT_EQ(call(trial, "invert", 3, 5, a.data(), a.data(), info.data()),
                  trial.precision().is_complex() ? 1110 : 225);

        const Batch unread(trial.precision(), draw(trial, 5, 3, 3), Role::Unread);
        void* p = unread.data();
        void* null = nullptr;
        const std::vector<Long> returned{
            call(trial, "invert", 3, 0, null, null, null),
            call(trial, "invert", -1, 5, p, p, p),
            call(trial, "invert", 3, -1, p, p, p),
            call(trial, "invert", 3, 5, null, p, p),
            call(trial, "invert", 3, 5, p, null, p),
            call(trial, "invert", 3, 5, p, p, null),
            call(trial, "potrf", 'X', 3, 5, p, 3, 9, p),
            call(trial, "potrf", 'L', 3, 5, p, 3, 8, p),
            call(trial, "getrf", 3, 3, 5, p, 2, 9, p, 3, p),
            call(trial, "getrf", 3, 3, 5, p, 3, 9, p, 2, p),
            call(trial, "potrs", 'U', 3, 1, 5, p, 3, -9, p, 3, 3),
            call(trial, "potrs", 'U', 3, 1, 5, p, 3, 9, p, 3, 2),
            call(trial, "getrs", 'N', 3, 1, 5, p, 3, 9, p, 3, p, 2, 3),
        };
        EXPECT_EQ(returned, (std::vector<Long>{0, -1, -2, -3, -4, -5, -1, -6, -5, -8, -7, -10, -11}));
    });
}

} // namespace
} // namespace morse::test
