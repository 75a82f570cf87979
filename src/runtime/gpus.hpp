// The GPUs of this process, reached through their plug-in, which is opened when it is first needed.
#pragma once

#include "runtime/gpu_plugin.hpp"

namespace morse::runtime {

struct GpuReport {
    int count;           ///< Of the devices that work, up to those that were asked for.
    GpuProperties first; ///< Unless there are none.
    char why_none[256];
};

/// Opens up to `wanted` devices. The child of a fork has none once its parent has opened them.
GpuReport open_gpus(int wanted);

/// Runs tile algorithms on the CPU and some GPUs together, and keeps tiles on those until they are fetched.
/// Callers take turns with the devices. Only for after open_gpus() has found some.
class GpuBackend final : public Backend {
public:
    /// Without `threads`, each run takes those that its caller has.
    explicit GpuBackend(int devices, int threads = 0) : devices_(devices), threads_(threads) {}

    Outcome fetch(Grid& grid) override;
    void forget(Grid& grid) override;

    /// Whether the last run left all grids in the host's memory as they were.
    bool is_home_unchanged() const { return is_home_unchanged_; }

private:
    Outcome run_algorithm(Algorithm algorithm, const void* context) override;
    int threads() const;

    int devices_;
    int threads_;
    bool is_home_unchanged_ = true;
};

/// As GpuPlugin's. Returns nothing without the plug-in, too, or with MORSE_GPUS=0.
std::optional<Outcome> serve_bits(BitRequest& request);
std::optional<Outcome> serve_sparse(sparse::DeviceRequest& request);

/// Has the first GPU run one task whose views are of the host's memory, if the task is large and the GPU is
/// free.
bool try_on_gpu(const Task& task);

/// As GpuPlugin's. Returns nothing without the plug-in, too.
std::optional<Outcome> run_on_device_data(const Task& task);

} // namespace morse::runtime
