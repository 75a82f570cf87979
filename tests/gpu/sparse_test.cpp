// The sparse solvers on device arrays, and on simulated devices in trouble. tests/sparse/ has the rest.
#include <cstring>
#include <dlfcn.h>
#include <morse_sparse.h>

#include "system.hpp"

namespace morse::test {
namespace {

/// The simulator's function of this name, or else the CUDA driver's.
template <class Function>
Function* device_function(const char* name)
{
    return reinterpret_cast<Function*>(dlsym(dlopen("libmorse_cuda.so", RTLD_NOW | RTLD_NOLOAD), name));
}

/// An array on the first device. The plug-in must be open.
template <class X>
class OnDevice {
public:
    explicit OnDevice(const std::vector<X>& host) : host_(host)
    {
        if (auto* simulated = device_function<void*(std::size_t)>("morse_gpu_plugin_simulated_allocate")) {
            data = static_cast<X*>(std::memcpy(simulated(bytes()), host.data(), bytes()));
            return;
        }
        void* context = nullptr;
        EXPECT_EQ(device_function<int(void**, int)>("cuDevicePrimaryCtxRetain")(&context, 0), 0);
        EXPECT_EQ(device_function<int(void*)>("cuCtxSetCurrent")(context), 0);
        EXPECT_EQ(device_function<int(X**, std::size_t)>("cuMemAlloc_v2")(&data, bytes()), 0);
        copy(data, host.data());
    }

    const std::vector<X>& fetched()
    {
        copy(host_.data(), data);
        return host_;
    }

    X* data = nullptr;

private:
    std::size_t bytes() const { return host_.size() * sizeof(X); }
    void copy(void* to, const void* from) const
    {
        if (auto* driver = device_function<int(void*, const void*, std::size_t)>("cuMemcpy")) {
            EXPECT_EQ(driver(to, from, bytes()), 0);
        } else {
            std::memcpy(to, from, bytes());
        }
    }

    std::vector<X> host_;
};

/// Its solution is all ones.
struct Chain {
    explicit Chain(int order) : n(order), b(n), x(n)
    {
        for (int i = 0; i < n; ++i) {
            for (int j = std::max(0, i - 1); j < std::min(n, i + 2); ++j) {
                columns.push_back(j);
                b[i] += values.emplace_back(i == j ? 3 : -1);
            }
            starts.push_back(static_cast<int>(columns.size()));
        }
        options.device = MORSE_SPARSE_GPU;
    }

    int solve()
    {
        morse_sparse_matrix* A = nullptr;
        morse_sparse_dcsr(&A, n, n, starts.data(), columns.data(), values.data(), 0);
        const int status = morse_sparse_dsolve(A, &options, 1, b.data(), n, x.data(), n, nullptr);
        morse_sparse_destroy(A);
        return status == 0 && !is_all(x, 1) ? -1 : status;
    }

    static bool is_all(const std::vector<double>& y, double value)
    {
        return std::all_of(y.begin(), y.end(),
                           [&](double element) { return std::abs(element - value) < 1e-6; });
    }

    int n;
    std::vector<int> starts = {0};
    std::vector<int> columns;
    std::vector<double> values;
    std::vector<double> b;
    std::vector<double> x;
    morse_sparse_options options{};
};

TEST(GpuSparse, TakesDeviceArrays)
{
    Chain chain(1234);
    ASSERT_EQ(chain.solve(), 0) << morse_sparse_message();
    const OnDevice b(chain.b);
    OnDevice x(chain.b);
    morse_sparse_matrix* A = nullptr;
    ASSERT_EQ(morse_sparse_dcsr(&A, chain.n, chain.n, OnDevice(chain.starts).data,
                                OnDevice(chain.columns).data, OnDevice(chain.values).data,
                                MORSE_SPARSE_DEVICE_ARRAYS),
              0);
    EXPECT_EQ(morse_sparse_dsolve(A, &chain.options, 1, b.data, chain.n, x.data, chain.n, nullptr), 0);
    EXPECT_TRUE(Chain::is_all(x.fetched(), 1));

    for (double& value : chain.values) {
        value *= 4;
    }
    EXPECT_EQ(morse_sparse_dupdate(A, OnDevice(chain.values).data), 0);
    chain.options.use_guess = 1;
    EXPECT_EQ(morse_sparse_dsolve(A, &chain.options, 1, chain.b.data(), chain.n, x.data, chain.n, nullptr),
              0);
    EXPECT_TRUE(Chain::is_all(x.fetched(), 0.25));
    morse_sparse_destroy(A);
}

TEST(SparseTrouble, NoDeviceIsAStatus)
{
    const auto solve = [] {
        return Chain(9).solve() + (std::strstr(morse_sparse_message(), "no GPU: ") != nullptr ? 0 : 50);
    };
    EXPECT_EQ(in_child({"SIMULATED_GPU_COUNT=0"}, solve), MORSE_SPARSE_GPU_FAILED);
    EXPECT_EQ(in_child({"MORSE_GPUS=0"}, solve), MORSE_SPARSE_GPU_FAILED);
}

TEST(SparseTrouble, AFaultAtAnyStepIsReported)
{
    int status = MORSE_SPARSE_GPU_FAILED;
    int step = 0;
    for (; status == MORSE_SPARSE_GPU_FAILED && step < 1000; step += 3) {
        status = in_child({"SIMULATED_GPU_FAULT_AT=" + std::to_string(step)}, [] {
            testing::internal::CaptureStderr();
            return Chain(9).solve();
        });
    }
    EXPECT_EQ(status, MORSE_SPARSE_SUCCESS);
    EXPECT_GT(step, 30);
}

TEST(SparseTrouble, RefusedMemoryIsReportedAndAllIsReturned)
{
    const auto solve_often = [] {
        Chain chain(30);
        int seen = 0;
        for (int i = 0; i < 60; ++i) {
            chain.options.precond = i % 2 == 0 ? MORSE_SPARSE_PRECOND_IC0 : MORSE_SPARSE_AUTO;
            const int status = chain.solve();
            seen |= status == 0 ? 1 : 2;
            seen |= status == 0 || status == MORSE_SPARSE_NO_MEMORY ? 0 : 4;
        }
        return seen |
               (device_function<long(int)>("morse_gpu_plugin_simulated_memory_in_use")(0) == 0 ? 0 : 8);
    };
    EXPECT_EQ(in_child({"SIMULATED_GPU_REFUSALS=6"}, solve_often), 3);
}

} // namespace
} // namespace morse::test
