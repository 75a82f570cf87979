// How much memory the drivers take, and a routine of the reference that takes its own.
#include <gtest/gtest.h>

#include "spectral/call.hpp"
#include "spectral/memory/heap.hpp"
#include "support/random.hpp"

namespace morse::test {
namespace {

/// Numbers of either width, without the guard pages and copies that would take longer than the calls.
class Array {
public:
    Array(Precision p, int rows, int columns)
        : is_single_(p.is_single()), rows_(rows), parts_(p.is_complex() ? 2 : 1),
          bytes_(static_cast<std::size_t>(rows) * columns * p.bytes())
    {
    }

    void* data() { return bytes_.data(); }

    Array& randomize()
    {
        Random random(bytes_.size());
        for (std::size_t i = 0; i < bytes_.size() / (is_single_ ? 4 : 8); ++i) {
            set(i, random.fraction(24));
        }
        return *this;
    }

    Array& set_diagonal(double value)
    {
        for (std::size_t i = 0; i < rows_; ++i) {
            set(i * (rows_ + 1) * parts_, value);
        }
        return *this;
    }

private:
    void set(std::size_t i, double value)
    {
        if (is_single_) {
            static_cast<float*>(data())[i] = static_cast<float>(value);
        } else {
            static_cast<double*>(data())[i] = value;
        }
    }

    bool is_single_;
    std::size_t rows_;
    std::size_t parts_;
    std::vector<std::byte> bytes_;
};

/// A routine's real name, and its option letters. syevr's last says whether to find All, Half or a Tenth of
/// the spectrum. Least squares have Full or Deficient rank.
struct Job {
    std::string routine;
    std::string letters;
    int sides = 1;
};

/// Through LAPACKE, which takes the workspace that the routine asks for from malloc. Returns `info`.
template <class R>
int solve(Precision p, const Job& job, int m, int n)
{
    std::string name = job.routine;
    if (p.is_complex() && name.starts_with("sy")) {
        name.replace(0, 2, "he");
    }
    const auto call = [&](auto... arguments) {
        return invoke<int>(exported(p.spell("LAPACKE_?" + name)), 102, arguments...);
    };
    const auto is = [&](const char* part) { return job.routine.find(part) != std::string::npos; };
    const char first = job.letters[0];
    const char last = job.letters.back();
    const int k = std::min(m, n);
    const int longer = std::max(m, n);
    Array arrays[] = {
        {p, m, n}, {p, longer, k}, {p, longer, k}, {p, longer, 4}, {p, longer, std::max(job.sides, 4)}};
    void* const a = arrays[0].randomize().data();
    void* const u = arrays[1].data();
    void* const v = arrays[2].data();
    void* const w = arrays[3].data();
    void* const x = arrays[4].randomize().data();
    int count = 0;
    if (is("syevr")) {
        const int wanted = last == 'A' ? n : (last == 'H' ? n / 2 : n / 10);
        return call(first, 'I', 'L', n, a, n, R(0), R(0), 1, wanted, R(0), &count, w, u, n, x);
    }
    if (is("syev")) {
        return call(first, last, n, a, n, w);
    }
    if (is("sygv")) {
        return call(1, first, last, n, a, n, arrays[1].set_diagonal(2).data(), n, w);
    }
    if (is("gesvd")) {
        return call(first, last, m, n, a, m, w, u, m, v, k, x);
    }
    if (is("gesdd")) {
        return call(first, m, n, a, m, w, u, m, v, k);
    }
    if (is("gels")) {
        return call(m, n, job.sides, a, m, x, longer, w, R(first == 'D' ? 0.5 : -1), &count);
    }
    if (is("geev")) {
        return p.is_complex() ? call(first, last, n, a, n, w, u, n, v, n)
                              : call(first, last, n, a, n, w, x, u, n, v, n);
    }
    return p.is_complex() ? call(first, 'N', nullptr, n, a, n, &count, w, u, n)
                          : call(first, 'N', nullptr, n, a, n, &count, w, x, u, n);
}

constexpr double megabyte = 1 << 20;
/// These two are what docs/spectral.md allows beside the copies.
constexpr double for_each_thread = 3 * megabyte;
constexpr double for_blocks_of_reflections = 4 * megabyte;

void expect_two_copies(Precision p, const Job& job, int m, int n, int threads = 1)
{
    const std::size_t bytes = scratch_peak([&] {
        invoke<int>(exported("MORSE_Set_Num_Threads"), threads);
        if ((p.is_single() ? solve<float> : solve<double>)(p, job, m, n) != 0) {
            std::abort();
        }
    });
    const bool has_blocks = m != n || job.routine.starts_with("gee") || job.sides > 1;
    const double copies = 2.0 * m * n * p.bytes();
    const double allowed = copies + threads * for_each_thread + (has_blocks ? for_blocks_of_reflections : 0);
    EXPECT_GT(bytes, 0U);
    EXPECT_LE(static_cast<double>(bytes), allowed)
        << p.letter << job.routine << ' ' << job.letters << ", " << m << " x " << n << " on " << threads;
}

const Job singular_jobs[] = {{"gesvd", "NN"}, {"gesvd", "SS"}, {"gesvd", "OS"}, {"gesdd", "S"},
                             {"gesdd", "O"},  {"gelsd", "F"},  {"gelsd", "D"},  {"gelss", "F"}};
const Job eigenvalue_jobs[] = {{"syev", "NL"},  {"syev", "VL"},  {"syevd", "VU"}, {"syevr", "VA"},
                               {"syevr", "VH"}, {"syevr", "VT"}, {"sygv", "VL"},  {"geev", "NN"},
                               {"geev", "VV"},  {"gees", "V"}};

void check_square(Precision p, int n, int threads)
{
    for (const Job& job : singular_jobs) {
        expect_two_copies(p, job, n, n, threads);
    }
    for (const Job& job : eigenvalue_jobs) {
        expect_two_copies(p, job, n, n, threads);
    }
}

TEST(Memory, SquareMatricesTakeTwoCopies)
{
    for (const Precision p : precisions) {
        for (const int n : {40, 170, 260, 390}) {
            check_square(p, n, 1);
        }
    }
    check_square({'d'}, 560, 3);
    check_square({'d'}, 900, 1);
}

TEST(Memory, OblongMatricesTakeTwoCopies)
{
    for (const Precision p : {Precision{'d'}, Precision{'z'}}) {
        for (const auto& [m, n] : {std::pair{700, 330}, {330, 700}, {1500, 300}, {140, 2000}, {100000, 3}}) {
            for (const Job& job : singular_jobs) {
                expect_two_copies(p, job, m, n);
            }
        }
    }
}

TEST(Memory, RightHandSidesAreNotCopiedAllAtOnce)
{
    for (const Job& job : {Job{"gelsd", "F", 9000}, {"gelsd", "D", 9000}, {"gelss", "F", 9000}}) {
        expect_two_copies({'d'}, job, 150, 150);
    }
}

/// The reference allocates a vector for norms, and does not check it.
TEST(Memory, Trsyl3SolvesWhenItsVectorIsRefused)
{
    for (const Precision p : precisions) {
        const int n = 130;
        Random random(1);
        Dense A(n, n);
        Dense C(n, n);
        A.for_each([&](int i, int j) {
            A(i, j) = i < j ? random.fraction(8) : (i == j ? n : 0);
            C(i, j) = random.fraction(8);
        });
        const Operand a(p, A, Role::Input);
        const Operand x(p, C, Role::Update);
        const Operand scale({p.is_single() ? 's' : 'd'}, Dense(1, 1), Role::Output);
        Call call(p, "trsyl3", "trsyl3");
        call.add({"N", "N"}).add(1).add({&n, &n}).add(a).add(a).add(x).add({scale.data()});
        (p.is_complex() ? call : call.add_work(n, sizeof(int), true)).add_work(n * n, p.real_bytes(), false);
        int info = -1;
        EXPECT_GT(refusing_malloc([&] { info = call.add(n).run(); }), 0);
        EXPECT_EQ(info, 0);
        EXPECT_EQ(scale.values()(0), 1.0);
        const Dense X = x.values();
        EXPECT_LT(residual(p, A, X, multiply_add(-1, X, A, 1, C)), 1) << p.letter;
    }
}

} // namespace
} // namespace morse::test
