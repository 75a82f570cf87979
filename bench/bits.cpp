// Races morse_bits_multiply against M4RI's mzd_mul, and checks each result. See docs/benchmarks.md.
// Usage: morse_bits_race [--gpu] [--seed S] [N...]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <m4ri/m4ri.h>

#include "bits/bits.hpp"
#include "morse_bits.h"

namespace {

using namespace morse::bits; // NOLINT(google-build-using-namespace)
using Mzd = std::unique_ptr<mzd_t, decltype(&mzd_free)>;

Out view(const Mzd& A)
{
    return {mzd_row(A.get(), 0), A->nrows, A->ncols, A->rowstride};
}

Mzd random_matrix(std::mt19937_64& random, int n, double density)
{
    Mzd A(mzd_init(n, n), mzd_free);
    for (int i = 0; i < n; ++i) {
        if (density == 0.5) {
            for (morse::Index w = 0; w < A->width; ++w) {
                view(A).set_word(i, w, random());
            }
            continue;
        }
        for (int ones = std::poisson_distribution<int>(density * n)(random); ones > 0; --ones) {
            mzd_write_bit(A.get(), i, static_cast<int>(random() % n), 1);
        }
    }
    return A;
}

/// The shortest of the calls that fit in 30 ms, and at least of two.
double seconds_of(const std::function<void()>& call)
{
    double best = HUGE_VAL;
    double total = 0;
    for (int calls = 0; total < 0.03 || (calls < 2 && total < 0.5); ++calls) {
        const auto start = std::chrono::steady_clock::now();
        call();
        const double seconds =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        best = std::min(best, seconds);
        total += seconds;
    }
    return best;
}

/// Forms some rows by the definition.
bool is_product(const Product& p)
{
    for (morse::Index i = 0; i < p.C.rows; i += 1 + p.C.rows / 23) {
        std::vector<Word> row(p.C.words());
        for (morse::Index k = std::max<morse::Index>(i + p.A.diagonal, 0); k < p.A.cols; ++k) {
            for (morse::Index w = 0; w < p.C.words() && p.A.is_set(i, k); ++w) {
                row[w] = combined(sum_of(p.algebra), row[w], p.B.word(k, w));
            }
        }
        if (!std::equal(row.begin(), row.end(), p.C.row(i))) {
            return false;
        }
    }
    return true;
}

/// With the matrices on the device already. Infinite if it fails.
double seconds_on_gpu(const Product& p, bool is_sparse)
{
    morse_bits_sequence* sequence = nullptr;
    morse_bits_gpu_matrix* d[3] = {};
    int status = morse_bits_sequence_create(&sequence);
    for (auto*& matrix : d) {
        status |= morse_bits_gpu_create(p.C.rows, p.C.rows, &matrix);
    }
    status |= morse_bits_gpu_write(p.A.data, p.A.stride, d[0], sequence);
    status |= morse_bits_gpu_write(p.B.data, p.B.stride, d[1], sequence);
    const auto full = is_sparse ? morse_bits_gpu_multiply_cubic : morse_bits_gpu_multiply;
    const auto routine = p.A.is_triangular() ? morse_bits_gpu_multiply_upper : full;
    const double seconds = seconds_of([&] {
        status |= routine(static_cast<int>(p.algebra), d[0], d[1], d[2], sequence);
        status |= morse_bits_sequence_wait(sequence);
    });
    status |= morse_bits_gpu_read(d[2], p.C.data, p.C.stride, sequence);
    status |= morse_bits_sequence_destroy(sequence);
    std::for_each_n(d, 3, morse_bits_gpu_destroy);
    return status == 0 ? seconds : HUGE_VAL;
}

struct Column {
    const char* name;
    Algebra algebra;
    double (*density)(double n);
    Method method = Method::Fastest;
    bool is_upper = false;
};

constexpr auto half = [](double /*n*/) { return 0.5; };

// At a density of 1 / sqrt(n), a Boolean product neither fills up early nor is very sparse.
constexpr Column columns[] = {{"GF(2)", Algebra::Gf2, half},
                              {"no GFNI", Algebra::Gf2, half, Method::FastestWithoutGfni},
                              {"upper", Algebra::Gf2, half, Method::Fastest, true},
                              {"Boolean, 1/2", Algebra::Boolean, half},
                              {"1/32", Algebra::Boolean, [](double /*n*/) { return 1.0 / 32; }},
                              {"1/sqrt(n)", Algebra::Boolean, [](double n) { return 1 / std::sqrt(n); }},
                              {"5/n", Algebra::Boolean, [](double n) { return 5 / n; }}};

/// Prints a row of the table. False if a result is wrong.
bool race(std::mt19937_64& random, int n, bool on_gpu)
{
    const Mzd X = random_matrix(random, n, 0.5);
    const Mzd Y = random_matrix(random, n, 0.5);
    const Mzd C(mzd_init(n, n), mzd_free);
    const double peer = seconds_of([&] { mzd_mul(C.get(), X.get(), Y.get(), 0); });
    std::printf("| %d | %.3g |", n, 1e3 * peer);
    bool is_right = true;
    for (const Column& column : columns) {
        const double density = column.density(n);
        const Mzd A = random_matrix(random, n, density);
        const Mzd B = random_matrix(random, n, density);
        const auto input = [&](const Mzd& M) { return column.is_upper ? view(M).upper() : view(M).in(); };
        const Product product{column.algebra, input(A), input(B), view(C)};
        const double ours = on_gpu ? seconds_on_gpu(product, density < 0.01)
                                   : seconds_of([&] { multiply(product, column.method); });
        const bool passes = std::isfinite(ours) && is_product(product);
        std::printf(passes ? " %.1f |" : " WRONG (%.1f) |", peer / ours);
        is_right = is_right && passes;
    }
    std::puts("");
    std::fflush(stdout);
    return is_right;
}

} // namespace

int main(int argc, char** argv)
{
    std::mt19937_64 random(1);
    bool on_gpu = false;
    std::vector<int> sizes;
    for (int i = 1; i < argc; ++i) {
        const std::string option = argv[i];
        if (option == "--gpu") {
            on_gpu = true;
        } else if (option == "--seed" && i + 1 < argc) {
            random.seed(std::strtoul(argv[++i], nullptr, 10));
        } else if (const long n = std::strtol(argv[i], nullptr, 10); n > 1 && n <= 60000) {
            sizes.push_back(static_cast<int>(n));
        } else {
            std::fputs("Usage: morse_bits_race [--gpu] [--seed S] [N...], with N from 2 to 60000\n", stderr);
            return 2;
        }
    }
    for (int octave = 0, count = sizes.empty() ? 5 : 0; octave < count; ++octave) {
        sizes.push_back(
            static_cast<int>(500 * std::exp2(octave + std::uniform_real_distribution<>()(random))));
    }

    std::printf("M4RI's time over ours. This processor %s GFNI. Targets: 8 with it, and otherwise 2.\n\n| n "
                "| M4RI, ms |",
                has_gfni() ? "has" : "lacks");
    std::string rule = "|--:|--:|";
    for (const Column& column : columns) {
        std::printf(" %s |", column.name);
        rule += "--:|";
    }
    std::printf("\n%s\n", rule.c_str());
    const auto wrong =
        std::count_if(sizes.begin(), sizes.end(), [&](int n) { return !race(random, n, on_gpu); });
    return wrong == 0 ? 0 : 1;
}
