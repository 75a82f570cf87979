// Bit matrices on the CPU: each method by itself, and the routines of morse_bits.h.
#include <bit>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "bits/bits.hpp"
#include "bits/strassen.hpp"
#include "bits/views.hpp"
#include "morse_bits.h"

#ifdef MORSE_HAS_M4RI
#include <m4ri/m4ri.h>
#endif

namespace morse::test {
namespace {

using bits::Method;

struct Case {
    int m;
    int n;
    int k;
    int sparseness = 1;
    bool is_upper = false;
};

/// By each method that applies, and then through the public routine.
void check_product(const Case& c, int algebra, const Bits& A, const Bits& B, const Bits& old)
{
    const bool is_gf2 = algebra == MORSE_BITS_GF2;
    const Bits expected = c.is_upper ? product(is_gf2, upper(A), upper(B), old) : product(is_gf2, A, B, old);
    const Bits sum = combination(is_gf2 ? '^' : '|', expected, old, old);
    const auto check = [&](Method method, bool adds) {
        const Bits C = old.copy();
        bits::multiply({is_gf2 ? bits::Algebra::Gf2 : bits::Algebra::Boolean, in(A, c.is_upper),
                        in(B, c.is_upper), out(C), adds},
                       method);
        EXPECT_EQ(C.difference_from(adds ? sum : expected), "")
            << "method " << static_cast<int>(method) << ", adds " << adds;
    };
    for (const bool adds : {false, true}) {
        check(Method::Cubic, adds);
        check(Method::FourRussians, adds);
        if (is_gf2 && bits::has_gfni()) {
            check(Method::Gfni, adds);
        }
        if (is_gf2 && bits::has_gfni() && !c.is_upper) {
            check(Method::GfniInSeven, adds);
        }
    }
    if (!c.is_upper && c.n < 200) {
        check(Method::Dots, false);
    }
    const Bits C = old.copy();
    EXPECT_EQ(c.is_upper
                  ? morse_bits_multiply_upper(algebra, c.n, A.data, A.ld, B.data, B.ld, C.data, C.ld)
                  : morse_bits_multiply(algebra, c.m, c.n, c.k, A.data, A.ld, B.data, B.ld, C.data, C.ld),
              0);
    EXPECT_EQ(C.difference_from(expected), "");
}

void check_product(Random& random, const Case& c)
{
    const Bits A(random, c.m, c.k, c.sparseness);
    const Bits B(random, c.k, c.n, (c.sparseness + 1) / 2);
    const Bits old(random, c.m, c.n);
    A.protect();
    B.protect();
    for (const int algebra : {MORSE_BITS_BOOLEAN, MORSE_BITS_GF2}) {
        SCOPED_TRACE(testing::Message() << c.m << " x " << c.n << " x " << c.k << ", sparseness "
                                        << c.sparseness << ", algebra " << algebra);
        check_product(c, algebra, A, B, old);
    }
}

/// Often at the edge of a word or a vector.
int ragged(Random& random, int most)
{
    const int size = random.between(0, most);
    return random.one_in(3) ? std::max(0, size / 64 * 64 + random.between(-1, 1)) : size;
}

TEST(BitProducts, TheOracleIsTheTripleLoop)
{
    Random random(1);
    const Bits A(random, 9, 131, 3);
    const Bits B(random, 131, 70, 3);
    const Bits boolean = product(false, A, B, Bits(random, 9, 70));
    const Bits gf2 = product(true, A, B, Bits(random, 9, 70));
    for (int i = 0; i < 9; ++i) {
        for (int j = 0; j < 70; ++j) {
            int terms = 0;
            for (int k = 0; k < 131; ++k) {
                terms += A(i, k) && B(k, j) ? 1 : 0;
            }
            ASSERT_EQ(boolean(i, j), terms > 0);
            ASSERT_EQ(gf2(i, j), terms % 2 == 1);
        }
    }
}

TEST(BitProducts, RaggedSizes)
{
    Random random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const auto most = [&] { return random.among({3, 70, 200, 700}); };
        check_product(random, {ragged(random, 100), ragged(random, most()), ragged(random, most()),
                               random.between(0, 7)});
    }
}

TEST(BitProducts, SeveralBlocks)
{
    Random random(3);
    for (const Case& c :
         {Case{1100, 70, 130, 3}, Case{17000, 3, 400, 3}, Case{37, 4300, 600, 6}, Case{70, 600, 4200, 8},
          Case{1, 33000, 100}, Case{300, 5, 9000, 9}, Case{700, 1700, 900, 7}, Case{600, 600, 700, 2}}) {
        check_product(random, c);
    }
}

TEST(BitProducts, Strassen)
{
    Random random(13);
    for (int trial = 0; trial < 40; ++trial) {
        const auto size = [&] { return 65 + ragged(random, random.among({2, 200, 600})); };
        const Bits A(random, size(), size());
        const Bits B(random, A.cols, size());
        const Bits old(random, A.rows, B.cols);
        A.protect();
        B.protect();
        const Bits expected = product(true, A, B, old);
        for (const bool adds : {false, true}) {
            const Bits C = old.copy();
            const bits::Product whole{bits::Algebra::Gf2, in(A, false), in(B, false), out(C), adds};
            ASSERT_FALSE(bits::multiply_by_strassen(whole, Method::Fastest, 100));
            ASSERT_TRUE(bits::multiply_by_strassen(whole, Method::Fastest, 1 << 20));
            EXPECT_EQ(C.difference_from(adds ? combination('^', expected, old, old) : expected), "")
                << A.rows << " x " << B.cols << " x " << A.cols << ", adds " << adds;
        }
    }
}

TEST(BitProducts, UpperTriangles)
{
    Random random(4);
    for (const int n : {0, 1, 2, 33, 64, 65, 200, 513, 1100}) {
        check_product(random, {n, n, n, n < 500 ? 1 : 4, true});
    }
}

TEST(LargeBits, UpperTriangleOfSeveralBlocks)
{
    Random random(5);
    check_product(random, {2700, 2700, 2700, 6, true});
}

TEST(Bits, Elementwise)
{
    Random random(6);
    for (int trial = 0; trial < 40; ++trial) {
        const int m = trial == 0 ? 1100 : ragged(random, 70);
        const int n = trial == 0 ? 1300 : ragged(random, 1300);
        const Bits A(random, m, n);
        const Bits B(random, m, n);
        const Bits C(random, m, n);
        A.protect();
        B.protect();
        for (const auto& [logic, routine] : {std::pair('&', &morse_bits_and), std::pair('|', &morse_bits_or),
                                             std::pair('^', &morse_bits_xor)}) {
            const Bits expected = combination(logic, A, B, C);
            EXPECT_EQ(routine(m, n, A.data, A.ld, B.data, B.ld, C.data, C.ld), 0);
            EXPECT_EQ(C.difference_from(expected), "") << logic << m << " x " << n;
            const Bits in_place = B.copy();
            EXPECT_EQ(routine(m, n, A.data, A.ld, in_place.data, B.ld, in_place.data, B.ld), 0);
            EXPECT_EQ(in_place.difference_from(combination(logic, A, B, B)), "");
        }
        const Bits copy = combination('a', A, A, C);
        EXPECT_EQ(morse_bits_copy(m, n, A.data, A.ld, C.data, C.ld), 0);
        EXPECT_EQ(C.difference_from(copy), "");
        EXPECT_EQ(morse_bits_zero(m, n, C.data, C.ld), 0);
        EXPECT_EQ(C.difference_from(combination('0', A, A, copy)), "");

        const Bits T(random, n, m);
        const Bits expected = transposed(A, T);
        EXPECT_EQ(morse_bits_transpose(m, n, A.data, A.ld, T.data, T.ld), 0);
        EXPECT_EQ(T.difference_from(expected), "") << m << " x " << n;
    }
}

void check_closure(const Bits& A)
{
    const Bits expected = closure(A, A);
    EXPECT_EQ(morse_bits_closure(A.rows, A.data, A.ld), 0);
    EXPECT_EQ(A.difference_from(expected), "") << A.rows;
    int64_t first = -2;
    EXPECT_EQ(morse_bits_find_diagonal(A.rows, A.data, A.ld, &first), 0);
    EXPECT_EQ(first, first_on_diagonal(expected));
}

TEST(Bits, Closure)
{
    Random random(7);
    for (const int n : {0, 1, 5, 64, 65, 130, 300, 777}) {
        const auto critical = static_cast<int>(std::bit_width(static_cast<unsigned>(n)));
        check_closure(Bits(random, n, n, critical));
        check_closure(Bits(random, n, n, std::max(critical - 2, 0)));
        // One path through all vertices, in no order, and so no cycle.
        const Bits path(random, n, n, 64);
        for (int i = 0; i + 1 < n; ++i) {
            path.set(i * 101 % n, (i + 1) * 101 % n, true);
        }
        check_closure(path);
    }
}

TEST(LargeBits, Closure)
{
    Random random(8);
    check_closure(Bits(random, 2200, 2200, 11));
}

TEST(Bits, IllegalArgumentsChangeNothing)
{
    Random random(9);
    const Bits X(random, 200, 256);
    X.protect();
    uint64_t* const a = X.data;
    uint64_t* const c = X.data + 100 * X.ld;
    const int64_t ld = X.ld;
    int64_t first = 0;
    const std::pair<int, int> statuses[] = {
        {morse_bits_multiply(2, 9, 70, 70, a, ld, a, ld, c, ld), -1},
        {morse_bits_multiply(0, -1, 70, 70, a, ld, a, ld, c, ld), -2},
        {morse_bits_multiply(0, 9, INT64_MAX, 70, a, ld, a, ld, c, ld), -3},
        {morse_bits_multiply(0, 9, 70, -1, a, ld, a, ld, c, ld), -4},
        {morse_bits_multiply(0, 9, 70, 70, nullptr, ld, a, ld, c, ld), -5},
        {morse_bits_multiply(0, 9, 70, 70, a, 1, a, ld, c, ld), -6},
        {morse_bits_multiply(0, 9, 70, 70, a, ld, a, INT64_MAX, c, ld), -8},
        {morse_bits_multiply(1, 9, 70, 70, a, ld, a, ld, a, ld), -9},
        {morse_bits_multiply(1, 9, 70, 70, a, ld, a, ld, a + 69 * ld + 1, ld), -9},
        {morse_bits_multiply(1, 9, 70, 70, a, ld, a, ld, c, 1), -10},
        {morse_bits_multiply(1, 0, 0, 0, nullptr, 0, nullptr, 0, nullptr, 0), 0},
        {morse_bits_multiply_upper(0, 70, a, ld, c, ld, c, ld), -7},
        {morse_bits_xor(9, 70, a, ld, c, ld, a + ld, ld), -7},
        {morse_bits_and(9, -1, a, ld, a, ld, c, ld), -2},
        {morse_bits_copy(9, 70, a + 1, ld, a, ld), -5},
        {morse_bits_zero(9, 70, a, -ld), -4},
        {morse_bits_transpose(70, 70, a, ld, a, ld), -5},
        {morse_bits_find_diagonal(70, a, ld, nullptr), -4},
        {morse_bits_find_diagonal(70, a, 1, &first), -3},
        {morse_bits_closure(70, nullptr, ld), -2}};
    for (const auto& status : statuses) {
        EXPECT_EQ(status.first, status.second) << "number " << &status - statuses;
    }
}

TEST(Bits, WindowsSideBySide)
{
    Random random(10);
    const Bits X(random, 100, 256);
    const Bits A(random, 100, 100);
    const Bits expected = X.copy();
    ASSERT_EQ(morse_bits_copy(100, 100, X.data, X.ld, A.data, A.ld), 0);
    const Bits square = product(true, A, A, A);
    ASSERT_EQ(morse_bits_copy(100, 100, square.data, A.ld, expected.data + 2, X.ld), 0);
    EXPECT_EQ(
        morse_bits_multiply(MORSE_BITS_GF2, 100, 100, 100, X.data, X.ld, X.data, X.ld, X.data + 2, X.ld), 0);
    EXPECT_EQ(X.difference_from(expected), "");
}

#ifndef MORSE_SANITIZE
/// On a new thread, which has no scratch memory yet, with a small stack and nothing left to allocate.
TEST(RefusedBits, WorkIsFinished)
{
    static Random random(11);
    static const Bits A(random, 600, 600, 9);
    static const Bits B(random, 600, 600);
    static const Bits C = B.copy();
    static const Bits T = B.copy();
    const Bits squared = product(true, B, B, C);
    const Bits closed = closure(A, A);
    static rlimit usual{};
    const auto work = [](void* /*nothing*/) -> void* {
        getrlimit(RLIMIT_AS, &usual);
        const rlimit none{0, usual.rlim_max};
        setrlimit(RLIMIT_AS, &none);
        for (const std::size_t size : {1 << 20, 1 << 12}) {
            while (malloc(size) != nullptr) {
            }
        }
        morse_bits_multiply(MORSE_BITS_GF2, 600, 600, 600, B.data, B.ld, B.data, B.ld, C.data, C.ld);
        morse_bits_transpose(600, 600, B.data, B.ld, T.data, T.ld);
        morse_bits_closure(600, A.data, A.ld);
        setrlimit(RLIMIT_AS, &usual);
        return nullptr;
    };
    const auto child = [&] {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 128 << 10);
        pthread_t thread{};
        pthread_create(&thread, &attributes, work, nullptr);
        pthread_join(thread, nullptr);
        _exit((C.difference_from(squared) + A.difference_from(closed) + T.difference_from(transposed(B, T)))
                      .empty()
                  ? 0
                  : 1);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}
#endif

#ifdef MORSE_HAS_M4RI
TEST(LargeBits, AgreesWithM4riOnItsOwnMatrices)
{
    for (const Case& c :
         {Case{1, 1, 1}, Case{100, 65, 191}, Case{2500, 3333, 4500}, Case{7901, 8123, 8001}}) {
        mzd_t* A = mzd_init(c.m, c.k);
        mzd_t* B = mzd_init(c.k, c.n);
        mzd_t* C = mzd_init(c.m, c.n);
        mzd_t* T = mzd_init(c.k, c.m);
        mzd_randomize(A);
        mzd_randomize(B);
        mzd_t* product = mzd_mul(nullptr, A, B, 0);
        mzd_t* transpose = mzd_transpose(nullptr, A);
        EXPECT_EQ(morse_bits_multiply(MORSE_BITS_GF2, c.m, c.n, c.k, mzd_row(A, 0), A->rowstride,
                                      mzd_row(B, 0), B->rowstride, mzd_row(C, 0), C->rowstride),
                  0);
        EXPECT_EQ(morse_bits_transpose(c.m, c.k, mzd_row(A, 0), A->rowstride, mzd_row(T, 0), T->rowstride),
                  0);
        EXPECT_TRUE(mzd_equal(C, product));
        EXPECT_TRUE(mzd_equal(T, transpose));
        for (mzd_t* matrix : {A, B, C, T, product, transpose}) {
            mzd_free(matrix);
        }
    }
}
#endif

} // namespace
} // namespace morse::test
