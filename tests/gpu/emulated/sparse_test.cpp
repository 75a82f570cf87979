// The sparse solvers' kernels on emulated blocks and warps.
#include <gtest/gtest.h>

#include "../sparse_oracle.hpp"
#include "gpu/cuda/sparse_kernels.hpp"

namespace morse::gpu::cuda {
namespace {

using sparse::Instruction;
using sparse::Precision;
using sparse::Statement;

constexpr Precision precisions[] = {{false, false}, {false, true}, {true, false}, {true, true}};

/// Small integers, so that sums are exact. Each vector is followed by an element that must stay.
struct Vectors {
    Vectors(Precision type, Index length, Index count)
        : precision(type), n(length), bytes(static_cast<std::size_t>((n + 1) * count * precision.bytes()))
    {
        precision.visit([&]<class T>(T /*type*/) {
            for (Index i = 0; i < (n + 1) * count; ++i) {
                static_cast<T*>((*this)[0])[i] = sparse::narrowed<T>({i * i % 7 - 2.0, i % 3 - 1.0});
            }
        });
    }

    void* operator[](Index j) { return bytes.data() + j * (n + 1) * precision.bytes(); }
    ComplexDouble at(Index i)
    {
        return precision.visit(
            [&]<class T>(T /*type*/) { return ComplexDouble(static_cast<T*>((*this)[0])[i]); });
    }

    Precision precision;
    Index n;
    std::vector<std::byte> bytes;
};

/// Every kind of statement and term, twice. The first time halts the recurrence.
struct Scene {
    Scene(Precision precision, Index n) : v(precision, n, 7)
    {
        control->registers[sparse::register_of_one] = {1, 0};
        control->registers[1] = {2, precision.is_complex ? -1.0 : 0};
        control->watch.limit = 1;
        add(Statement::Sum, v[0], {{v[0], 0, false, false}, {v[1], 1, true, true}});
        add(Statement::Sum, v[2], {}).condition = 2;
        add(Statement::Random, v[3], {}).seed = 5;
        add(Statement::Random, v[3], {{v[3], 0, false, true}}).seed = 6;
        add(Statement::Sum, v[4], {{v[4], 0, false, false}, {v[1], 0, false, false}}).serial = 99;
        add(Statement::Dots, nullptr,
            {{v[0], 0, false, false}, {v[0], 3, false, false}, {v[2], 4, false, true}});
        add(Statement::Dots, nullptr,
            {{v[1], 0, false, true}, {v[4], 5, false, false}, {v[5], 6, false, false}});
        for (const Instruction& step : {Instruction{Instruction::Multiply, 7, 4, 6, 0},
                                        {Instruction::Root, 8, 3, 3, 0},
                                        {Instruction::Observe, 9, 8, 8, 0},
                                        {Instruction::Set, 10, 0, 0, 3}}) {
            pass->instructions[pass->instruction_count++] = step;
        }
    }

    Statement& add(Statement::Kind kind, void* target, std::initializer_list<sparse::Term> terms) const
    {
        const auto first = static_cast<std::uint8_t>(pass->term_count);
        for (const sparse::Term& term : terms) {
            pass->terms[pass->term_count++] = term;
        }
        return pass->statements[pass->statement_count++] = {
                   target, 0, 0, 0, first, static_cast<std::uint8_t>(terms.size()), kind};
    }

    sparse::DeviceRequest::Run job() { return {pass.get(), v.n, v[6], control.get()}; }

    Vectors v;
    std::unique_ptr<sparse::Pass> pass = std::make_unique<sparse::Pass>();
    std::unique_ptr<sparse::Control> control = std::make_unique<sparse::Control>();
};

void expect_passes(Precision precision, Index n)
{
    Scene ours(precision, n);
    Scene expected(precision, n);
    for (int round = 0; round < 2; ++round) {
        run_pass(nullptr, precision, ours.job());
        test::run_pass(precision, expected.job());
        Index wrong = 0;
        for (Index i = 0; i < 7 * (n + 1); ++i) {
            wrong += ours.v.at(i) == expected.v.at(i) ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0) << n;
        for (int r = 0; r < 12; ++r) {
            EXPECT_EQ(ours.control->registers[r].re, expected.control->registers[r].re) << r;
            EXPECT_EQ(ours.control->registers[r].im, expected.control->registers[r].im) << r;
        }
        EXPECT_EQ(ours.control->watch.iterations, 1);
        EXPECT_EQ(ours.control->watch.halted_at, 2);
    }
}

TEST(SparseKernels, Passes)
{
    for (const Precision precision : precisions) {
        expect_passes(precision, 1);
        expect_passes(precision, 2311);
    }
    // More blocks than a warp has lanes.
    expect_passes({false, true}, 34 * 1024 + 5);
}

TEST(SparseKernels, Relaxation)
{
    constexpr Index n = 700;
    std::vector<Index> starts = {0};
    std::vector<sparse::Column> columns;
    for (Index i = 0; i < n; ++i) {
        for (const Index j : {i - 30, i - 1, i, i + 2}) {
            columns.insert(columns.end(), j >= 0 && j < n ? 1 : 0, static_cast<sparse::Column>(j));
        }
        starts.push_back(std::ssize(columns));
    }
    for (const Precision precision : precisions) {
        Vectors values(precision, starts.back(), 1);
        precision.visit([&]<class T>(T /*type*/) {
            for (Index i = 0; i < n; ++i) {
                static_cast<T*>(
                    values[0])[std::find(&columns[starts[i]], &columns.back(), i) - columns.data()] += 11;
            }
        });
        for (const sparse::Relaxation blocks : {sparse::Relaxation{300, 0, 2}, {190, 170, 3}}) {
            Vectors r(precision, n, 1);
            Vectors room(precision, 3 * (blocks.block_size + blocks.overlap), 1);
            Vectors ours = r;
            Vectors expected = r;
            std::fill_n(ours.bytes.begin(), n * precision.bytes(), std::byte{0});
            const sparse::CsrView A{n, n, starts.data(), columns.data(), values[0]};
            relax(nullptr, precision, {A, blocks, r[0], ours[0], room[0], 1});
            test::relax(precision, {A, blocks, r[0], expected[0], nullptr, 1});
            for (Index i = 0; i <= n; ++i) {
                ASSERT_LT(std::abs(ours.at(i) - expected.at(i)), 10 * precision.epsilon()) << i;
            }
        }
    }
}

} // namespace
} // namespace morse::gpu::cuda
