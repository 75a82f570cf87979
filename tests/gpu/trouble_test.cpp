// Devices that are missing, slow or failing, and what is left on them. Each case sets up its own simulated
// device, in a process of its own.
#include <algorithm>
#include <dlfcn.h>
#include <set>

#include "system.hpp"

namespace morse::test {
namespace {

template <class Function>
Function* simulator(const std::string& name)
{
    void* plugin = dlopen("libmorse_cuda.so", RTLD_NOW | RTLD_NOLOAD);
    return reinterpret_cast<Function*>(dlsym(plugin, ("morse_gpu_plugin_simulated_" + name).c_str()));
}

long memory_in_use(int device = 0)
{
    return simulator<long(int)>("memory_in_use")(device);
}

int solves_and_says(const char* text)
{
    testing::internal::CaptureStderr();
    System system(40);
    const bool is_solved = system.gesv() == 0 && system.is_solved();
    return is_solved && testing::internal::GetCapturedStderr().find(text) != std::string::npos ? 0 : 1;
}

TEST(Trouble, WithoutADeviceOrItsMemoryTheCpuIsRight)
{
    EXPECT_EQ(in_child({"SIMULATED_GPU_COUNT=0"}, [] { return solves_and_says("no GPU: no device"); }), 0);
    EXPECT_EQ(in_child({"SIMULATED_GPU_MEMORY=0"}, [] { return solves_and_says(""); }), 0);
    EXPECT_EQ(in_child({"SIMULATED_GPU_REFUSALS=100"}, [] { return solves_and_says(""); }), 0);
    EXPECT_EQ(in_child({"MORSE_GPUS=-1"}, [] { return solves_and_says("ignoring MORSE_GPUS=-1"); }), 0);
}

enum Ending { Right, Reported, Wrong };

Ending solve_twice()
{
    System system(30);
    const int info = system.gesv();
    const auto is_nan = [](double x) { return std::isnan(x); };
    const bool is_marked = info == MORSE_ERR_UNEXPECTED && std::ranges::all_of(system.B, is_nan) &&
                           std::ranges::all_of(system.ipiv, [](int row) { return row >= 1 && row <= 30; });
    System next(30);
    if (!(is_marked || (info == 0 && system.is_solved())) ||
        (is_marked && !(next.gesv() == 0 && next.is_solved()))) {
        return Wrong;
    }
    return is_marked ? Reported : Right;
}

void expect_both_honest_endings(int steps, int stride, Ending (*body)())
{
    std::set<int> endings;
    testing::internal::CaptureStderr();
    for (int step = 0; step < steps; step += stride) {
        endings.insert(in_child({"SIMULATED_GPU_FAULT_AT=" + std::to_string(step)}, body));
    }
    testing::internal::GetCapturedStderr();
    EXPECT_EQ(endings, (std::set<int>{Right, Reported}));
}

TEST(Trouble, AFaultAtAnyStepIsRepairedOrReported)
{
    expect_both_honest_endings(400, 7, solve_twice);
}

/// The first columns of a system's matrix, which is tall enough to be factored first.
Ending solve_least_squares()
{
    constexpr int m = 40;
    constexpr int n = 16;
    System system(m);
    std::vector<double> S(n);
    int rank = 0;
    int info = 0;
    const double rcond = -1;
    const int lwork = 5 * m;
    std::vector<double> work(lwork);
    LAPACK_dgelss(&m, &n, &n, system.A.data(), &m, system.B.data(), &m, S.data(), &rcond, &rank, work.data(),
                  &lwork, &info);
    bool is_marked = info == MORSE_ERR_UNEXPECTED;
    bool is_solved = info == 0;
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) {
            double product = 0;
            for (int k = 0; k < n; ++k) {
                product += system.A[i + k * m] * system.A[j + k * m];
            }
            const double x = system.B[i + j * m];
            const double expected = i == j ? 1 : 0;
            is_solved = is_solved && std::abs(x - expected) + std::abs(product - expected) < 1e-13;
            is_marked = is_marked && std::isnan(x) && std::isnan(S[i]);
        }
    }
    return is_marked ? Reported : (is_solved ? Right : Wrong);
}

TEST(Trouble, AFaultWithinASingularValueDecompositionIsRepairedOrReported)
{
    expect_both_honest_endings(600, 11, solve_least_squares);
}

TEST(Trouble, TilesThatAFaultHasLostAreNeverTakenForResults)
{
    const auto factor_and_solve = [] {
        Descriptors system(30);
        if (system.factor_asynchronously() != 0 || system.solve() != 0) {
            return Reported;
        }
        return system.is_solved() ? Right : Wrong;
    };
    expect_both_honest_endings(900, 31, factor_and_solve);
}

TEST(Trouble, OnlyAsynchronousCallsLeaveTilesOnTheDevices)
{
    const auto check = [] {
        System(40).call_everything();
        const bool is_empty = memory_in_use(0) == 0 && memory_in_use(1) == 0;
        const Descriptors system(40);
        const bool stays =
            system.factor_asynchronously() == 0 && memory_in_use(0) > 0 && memory_in_use(1) > 0;
        MORSE_Desc_Getoncpu(system.tiles);
        return is_empty && stays && memory_in_use(0) == 0 && memory_in_use(1) == 0 ? 0 : 1;
    };
    EXPECT_EQ(in_child({"MORSE_GPUS=2"}, check), 0);
}

TEST(Trouble, RanksOnOneNodeTakeDifferentDevices)
{
    const auto device_in_use = [] {
        const Descriptors system(20);
        system.factor_asynchronously();
        int device = 0;
        while (device < 9 && memory_in_use(device) == 0) {
            ++device;
        }
        return device;
    };
    EXPECT_EQ(in_child({"OMPI_COMM_WORLD_LOCAL_RANK=2"}, device_in_use), 2);
    EXPECT_EQ(in_child({"OMPI_COMM_WORLD_LOCAL_RANK=5"}, device_in_use), 1);
}

TEST(Trouble, DeviceDataIsInvertedWhereItIs)
{
    const auto invert = [] {
        MORSE_Describe(nullptr, 0);
        auto* const dA = static_cast<double*>(simulator<void*(long)>("allocate")(8 * sizeof(double)));
        const std::vector<double> matrices = {2, 0, 2, 4, 1, 2, 2, 4};
        std::ranges::copy(matrices, dA);
        std::int32_t info[2] = {-1, -1};
        const bool has_run = morse_dinvert_batch_device(2, 2, dA, dA, info) > 0;
        const std::vector<double> inverse_and_factors = {0.5, 0, -0.25, 0.25, 2, 0.5, 4, 0};
        return has_run && info[0] == 0 && info[1] == 2 && std::vector(dA, dA + 8) == inverse_and_factors ? 0
                                                                                                         : 1;
    };
    EXPECT_EQ(in_child({}, invert), 0);
}

} // namespace
} // namespace morse::test
