#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <atomic>
#include <cmath>
#include <cstdint>
#include <thread>

namespace {

std::atomic<bool> is_refusing{false};

} // namespace

/// The library's scratch memory comes from here.
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept
{
    void* memory = nullptr;
    return is_refusing || posix_memalign(&memory, alignment, size) != 0 ? nullptr : memory;
}

namespace {

using Wide = std::int64_t;
constexpr Wide beyond = (Wide{1} << 31) + 5;

template <class Arg>
const void* address(const Arg& arg)
{
    if constexpr (std::is_pointer_v<Arg>) {
        return arg;
    } else if constexpr (std::is_arithmetic_v<Arg>) {
        return &arg;
    } else {
        return arg.data();
    }
}

template <class Result = void, class... Args>
Result call(const std::string& name, Args&&... args)
{
    using Routine = Result (*)(decltype(address(args))...);
    return reinterpret_cast<Routine>(dlsym(RTLD_DEFAULT, name.c_str()))(address(args)...);
}

/// Every routine of ours that takes pivots, on the same data in either width.
template <class Int, class R>
class Pivoting {
public:
    explicit Pivoting(char precision)
        : precision_(precision), parts_(precision == 'c' || precision == 'z' ? 2 : 1)
    {
        factor_and_solve();
        drive();
    }

    std::vector<std::vector<R>> solutions;
    std::vector<Wide> pivots;

private:
    static constexpr Int n = 259; // More pivots than are copied on the stack.
    static constexpr Int one = 1;
    static constexpr Int kl = 9;
    static constexpr Int lwork = 4 * n;

    std::vector<R> random(Int count)
    {
        std::vector<R> x(count * parts_);
        call(std::string(1, sizeof(R) == 4 ? 's' : 'd') + "larnv" + suffix_, Int{2}, seed_, count * parts_,
             x);
        return x;
    }

    template <class... Args>
    void run(const std::string& routine, Args&&... args)
    {
        Int info = 0;
        call(precision_ + routine + suffix_, args..., &info);
        EXPECT_EQ(info, 0) << precision_ << routine << suffix_;
        pivots.insert(pivots.end(), ipiv_.begin(), ipiv_.end());
    }

    std::vector<R>& next_solution() { return solutions.emplace_back(random(n)); }

    void factor_and_solve()
    {
        std::vector<R> a = random(n * n);
        run("getrf", n, n, a, n, ipiv_);
        run("getrs", 'C', n, one, a, n, ipiv_, next_solution(), n);
        run("laswp", one, next_solution(), n, Int{2}, n, ipiv_, Int{-1});
        run("laswp", one, next_solution(), n, one, n / 2, ipiv_, Int{2});
        run("getri", n, a, n, ipiv_, random(lwork), lwork);
        solutions.push_back(a);

        a = random(n * n);
        run("gbtrf", n, n, kl, kl, a, n, ipiv_);
        run("gbtrs", 'T', n, kl, kl, one, a, n, ipiv_, next_solution(), n);

        for (const char* kind : {"sy", parts_ == 2 ? "he" : "sy"}) {
            a = random(n * n);
            run(std::string(kind) + "trf", 'U', n, a, n, ipiv_, random(lwork), lwork);
            run(std::string(kind) + "trs", 'U', n, one, a, n, ipiv_, next_solution(), n);
        }
    }

    void drive()
    {
        run("gesv", n, one, random(n * n), n, ipiv_, next_solution(), n);
        run("gbsv", n, kl, kl, one, random(n * n), n, ipiv_, next_solution(), n);
        run("sysv", 'L', n, one, random(n * n), n, ipiv_, next_solution(), n, random(lwork), lwork);

        // A column is fixed by any bit of its mark.
        ipiv_.assign(n, 0);
        ipiv_[7] = Int{1} << (8 * sizeof(Int) - 2);
        if (parts_ == 2) {
            run("geqp3", kl, n, random(kl * n), kl, ipiv_, random(n), random(lwork), lwork, random(n));
        } else {
            run("geqp3", kl, n, random(kl * n), kl, ipiv_, random(n), random(lwork), lwork);
        }
        EXPECT_EQ(ipiv_[0], 8);
    }

    char precision_;
    Int parts_;
    std::string suffix_ = sizeof(Int) == 8 ? "_64_" : "_";
    std::vector<Int> seed_{1, 2, 3, 5};
    std::vector<Int> ipiv_ = std::vector<Int>(n, -1);
};

template <class R>
double relative_distance(const std::vector<R>& x, const std::vector<R>& y)
{
    double difference = 0;
    double length = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        difference += (x[i] - y[i]) * (x[i] - y[i]);
        length += x[i] * x[i];
    }
    return std::sqrt(difference / length);
}

template <class R>
void compare_widths(char precision)
{
    const Pivoting<std::int32_t, R> narrow(precision);
    const Pivoting<Wide, R> wide(precision);
    EXPECT_TRUE(wide.pivots == narrow.pivots) << precision;
    EXPECT_TRUE(wide.solutions == narrow.solutions) << precision;

    // A new thread has no scratch memory yet. Other paths round differently, and the condition is up to 1e4.
    is_refusing = true;
    std::thread([&] {
        const Pivoting<Wide, R> starved(precision);
        for (std::size_t i = 0; i < wide.solutions.size(); ++i) {
            EXPECT_LT(relative_distance(wide.solutions[i], starved.solutions[i]),
                      1e5 * std::numeric_limits<R>::epsilon())
                << precision << i;
        }
    }).join();
    is_refusing = false;
}

TEST(Int64, PivotsAndSolutionsAreThoseOf32Bits)
{
    compare_widths<float>('s');
    compare_widths<double>('d');
    compare_widths<float>('c');
    compare_widths<double>('z');
}

/// Zeros, of which only those that are written take memory.
class Beyond32Bits : public testing::Test {
protected:
    void SetUp() override
    {
        void* memory =
            mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) {
            GTEST_SKIP() << "8 GiB of addresses are refused";
        }
        madvise(memory, bytes, MADV_HUGEPAGE);
        x = static_cast<float*>(memory);
        x[0] = 3;
        x[beyond] = -4;
    }
    void TearDown() override { munmap(x, bytes); }

    static constexpr std::size_t bytes = (beyond + 1) * sizeof(float);
    static constexpr Wide one = 1;
    float* x = nullptr;
};

TEST_F(Beyond32Bits, Length)
{
    EXPECT_EQ(call<Wide>("isamax_64_", beyond + 1, x, one), beyond + 1);
    EXPECT_EQ(call<float>("sdot_64_", beyond + 1, x, one, x, one), 25);
}

TEST_F(Beyond32Bits, Strides)
{
    EXPECT_EQ(call<float>("snrm2_64_", Wide{2}, x, beyond), 5);
    float c = 0;
    call("sgemm_64_", 'N', 'T', one, one, Wide{2}, 1.0F, x, beyond, x, beyond, 0.0F, &c, one);
    EXPECT_EQ(c, 25);
}

TEST_F(Beyond32Bits, Pivot)
{
    call("slaswp_64_", one, x, beyond + 1, one, one, beyond + 1, one);
    EXPECT_EQ(x[0], -4);
    EXPECT_EQ(x[beyond], 3);
}

TEST(Int64, RowsOfABand)
{
    std::vector<double> ab{0, 1, 2};
    Wide pivot = -1;
    Wide info = -1;
    call("dgbtrf_64_", beyond, Wide{1}, Wide{1}, Wide{0}, ab, Wide{3}, &pivot, &info);
    EXPECT_EQ(info, 0);
    EXPECT_EQ(pivot, 2);
    EXPECT_EQ(ab[2], 0.5);
}

TEST(Int64, WorkspaceQueries)
{
    double size = 0;
    double* none = nullptr;
    Wide info = -1;
    call("dgeqrf_64_", Wide{1}, beyond, none, Wide{1}, none, &size, Wide{-1}, &info);
    EXPECT_GE(size, beyond);
    call("dgeqp3_64_", Wide{1}, beyond, none, Wide{1}, none, none, &size, Wide{-1}, &info);
    EXPECT_GE(size, 3 * beyond + 1);
    EXPECT_EQ(info, 0);
}

} // namespace
