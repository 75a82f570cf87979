// Bit matrices on a GPU: a simulated one in CTest, and a real one in scripts/gpu-check.
#include <deque>
#include <vector>

#include <gtest/gtest.h>

#include "bits/oracle.hpp"
#include "morse_bits.h"

namespace morse::test {
namespace {

struct Sequence {
    Sequence() { EXPECT_EQ(morse_bits_sequence_create(&handle), 0); }
    ~Sequence() { EXPECT_EQ(morse_bits_sequence_destroy(handle), 0); }
    Sequence(const Sequence&) = delete;
    Sequence& operator=(const Sequence&) = delete;
    operator morse_bits_sequence*() const { return handle; }

    morse_bits_sequence* handle = nullptr;
};

struct OnDevice {
    OnDevice(int64_t m, int64_t n) { EXPECT_EQ(morse_bits_gpu_create(m, n, &handle), 0); }
    OnDevice(const Bits& A, const Sequence& sequence) : OnDevice(A.rows, A.cols)
    {
        EXPECT_EQ(morse_bits_gpu_write(A.data, A.ld, handle, sequence), 0);
    }
    ~OnDevice() { EXPECT_EQ(morse_bits_gpu_destroy(handle), 0); }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    operator morse_bits_gpu_matrix*() const { return handle; }

    morse_bits_gpu_matrix* handle = nullptr;
};

/// Reads that are queued, and what each should give.
class Readings {
public:
    void expect(const OnDevice& dA, const Bits& expected, const Sequence& sequence)
    {
        const Bits& read = all_.emplace_back(combination('0', expected, expected, expected), expected).first;
        EXPECT_EQ(morse_bits_gpu_read(dA, read.data, read.ld, sequence), 0);
    }

    void check() const
    {
        int number = 0;
        for (const auto& [read, wanted] : all_) {
            EXPECT_EQ(read.difference_from(wanted), "")
                << "read " << number << ", " << read.rows << " x " << read.cols;
            ++number;
        }
    }

private:
    std::deque<std::pair<Bits, Bits>> all_;
};

TEST(GpuBits, EachOperation)
{
    Random random(1);
    const Sequence s;
    const int sizes[][3] = {{0, 5, 5},       {5, 5, 0},     {1, 1, 1},     {64, 64, 64},
                            {37, 4200, 130}, {2100, 70, 3}, {9, 70, 2200}, {1100, 1100, 1100}};
    for (const auto& [m, n, k] : sizes) {
        const Bits A(random, m, k, 5);
        const Bits B(random, k, n, 4);
        const Bits C(random, m, n, 7);
        const Bits D(random, m, n);
        const OnDevice dA(A, s);
        const OnDevice dB(B, s);
        const OnDevice dC(C, s);
        const OnDevice dD(D, s);
        const OnDevice dX(m, n);
        Readings readings;
        const auto expect = [&](int status, const Bits& expected) {
            EXPECT_EQ(status, 0);
            readings.expect(dX, expected, s);
        };
        expect(0, combination('0', C, C, C));
        for (const int algebra : {MORSE_BITS_BOOLEAN, MORSE_BITS_GF2}) {
            const bool is_gf2 = algebra == MORSE_BITS_GF2;
            expect(morse_bits_gpu_multiply(algebra, dA, dB, dX, s), product(is_gf2, A, B, C));
            expect(morse_bits_gpu_zero(dX, s), combination('0', C, C, C));
            expect(morse_bits_gpu_multiply_cubic(algebra, dA, dB, dX, s), product(is_gf2, A, B, C));
            if (m == n && n == k) {
                expect(morse_bits_gpu_multiply_upper(algebra, dA, dB, dX, s),
                       product(is_gf2, upper(A), upper(B), C));
            }
        }
        expect(morse_bits_gpu_and(dC, dD, dX, s), combination('&', C, D, C));
        expect(morse_bits_gpu_or(dC, dD, dX, s), combination('|', C, D, C));
        expect(morse_bits_gpu_copy(dC, dX, s), C);
        expect(morse_bits_gpu_xor(dX, dD, dX, s), combination('^', C, D, C));
        int64_t first = -2;
        EXPECT_EQ(morse_bits_gpu_find_diagonal(dC, &first, s), 0);
        ASSERT_EQ(morse_bits_sequence_wait(s), 0);
        readings.check();
        EXPECT_EQ(first, first_on_diagonal(C));
    }
}

TEST(GpuBits, SequencesKeepTheOrderOfDependencies)
{
    Random random(2);
    constexpr int n = 70;
    const Sequence sequences[3];
    std::deque<Bits> history;
    std::vector<const Bits*> model;
    std::deque<OnDevice> matrices;
    for (int i = 0; i < 6; ++i) {
        model.push_back(&history.emplace_back(random, n, n));
        matrices.emplace_back(history.back(), sequences[i % 3]);
    }
    Readings readings;
    for (int step = 0; step < 600; ++step) {
        const Sequence& s = sequences[random.between(0, 2)];
        const int c = random.between(0, 5);
        const int a = (c + random.between(1, 5)) % 6;
        const int b = (c + random.between(1, 5)) % 6;
        if (random.one_in(6)) {
            model[c] = &history.emplace_back(random, n, n);
            ASSERT_EQ(morse_bits_gpu_write(model[c]->data, model[c]->ld, matrices[c], s), 0);
        } else if (random.one_in(2)) {
            model[c] = &history.emplace_back(product(true, *model[a], *model[b], *model[c]));
            ASSERT_EQ(morse_bits_gpu_multiply(MORSE_BITS_GF2, matrices[a], matrices[b], matrices[c], s), 0);
        } else {
            readings.expect(matrices[c], *model[c], s);
        }
    }
    matrices.clear();
    for (const Sequence& s : sequences) {
        ASSERT_EQ(morse_bits_sequence_wait(s), 0);
    }
    readings.check();
}

TEST(GpuBits, AWriteSeesTheReadBeforeIt)
{
    Random random(3);
    const Sequence s;
    const Bits A(random, 30, 100);
    const Bits between(random, 30, 100);
    const OnDevice dA(A, s);
    EXPECT_EQ(morse_bits_gpu_read(dA, between.data, between.ld, s), 0);
    const OnDevice dB(between, s);
    Readings readings;
    readings.expect(dB, A, s);
    EXPECT_EQ(morse_bits_sequence_wait(s), 0);
    readings.check();
}

TEST(GpuBits, IllegalArguments)
{
    const Sequence s;
    const OnDevice square(5, 5);
    const OnDevice wide(5, 70);
    const uint64_t words[10] = {};
    morse_bits_gpu_matrix* none = square;
    EXPECT_EQ(morse_bits_gpu_create(-1, 5, &none), -1);
    EXPECT_EQ(morse_bits_gpu_create(1 << 24, 1 << 24, &none), MORSE_ERR_OUT_OF_RESOURCES);
    EXPECT_EQ(none, nullptr);
    EXPECT_EQ(morse_bits_gpu_write(words, 1, wide, s), -2);
    EXPECT_EQ(morse_bits_gpu_read(wide, nullptr, 2, s), -2);
    EXPECT_EQ(morse_bits_gpu_multiply(0, wide, square, wide, s), -3);
    EXPECT_EQ(morse_bits_gpu_multiply(0, square, wide, wide, s), -4);
    EXPECT_EQ(morse_bits_gpu_multiply_upper(0, square, wide, wide, s), -3);
    EXPECT_EQ(morse_bits_gpu_or(square, square, wide, s), -3);
    EXPECT_EQ(morse_bits_gpu_zero(square, nullptr), -2);
}

TEST(SmallGpuBits, AReadNeedsNoMemory)
{
    Random random(4);
    const Sequence s;
    const Sequence other;
    const Bits A(random, 700, 700);
    const OnDevice dA(A, other);
    morse_bits_gpu_matrix* second = nullptr;
    ASSERT_EQ(morse_bits_gpu_create(700, 700, &second), MORSE_ERR_OUT_OF_RESOURCES);
    Readings readings;
    readings.expect(dA, A, s);
    EXPECT_EQ(morse_bits_gpu_zero(dA, other), 0);
    EXPECT_EQ(morse_bits_sequence_wait(s), 0);
    readings.check();
}

TEST(FailingGpuBits, TheWaitReportsIt)
{
    morse_bits_sequence* s = nullptr;
    morse_bits_gpu_matrix* dA = nullptr;
    ASSERT_EQ(morse_bits_sequence_create(&s), 0);
    ASSERT_EQ(morse_bits_gpu_create(9, 9, &dA), 0);
    for (int step = 0; step < 20; ++step) {
        morse_bits_gpu_zero(dA, s);
    }
    EXPECT_EQ(morse_bits_sequence_wait(s), MORSE_ERR_UNEXPECTED);
    EXPECT_EQ(morse_bits_gpu_zero(dA, s), MORSE_ERR_UNEXPECTED);
    EXPECT_EQ(morse_bits_gpu_destroy(dA), MORSE_ERR_UNEXPECTED);
    EXPECT_EQ(morse_bits_sequence_destroy(s), MORSE_ERR_UNEXPECTED);
}

TEST(AbsentGpuBits, NothingIsMade)
{
    morse_bits_sequence* s = nullptr;
    morse_bits_gpu_matrix* dA = nullptr;
    EXPECT_EQ(morse_bits_sequence_create(&s), MORSE_ERR_NOT_SUPPORTED);
    EXPECT_EQ(morse_bits_gpu_create(9, 9, &dA), MORSE_ERR_NOT_SUPPORTED);
    EXPECT_EQ(morse_bits_gpu_destroy(dA), 0);
    EXPECT_EQ(morse_bits_sequence_destroy(s), 0);
}

} // namespace
} // namespace morse::test
