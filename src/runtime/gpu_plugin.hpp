// What the library and its GPU plug-in know of each other. No exception passes between them.
#pragma once

#include <optional>

#include "runtime/backend.hpp"
#include "runtime/team.hpp"

namespace morse::sparse {
struct DeviceRequest;
}

namespace morse::runtime {

struct BitRequest;

/// The library's services.
struct GpuHost {
    void (*run_team)(int threads, TeamBody body, void* context);
    void (*run_task)(const Task& task);
    /// Reports a task that a device ran, with times in microseconds of CLOCK_MONOTONIC.
    void (*note_task)(const Task& task, int lane, double start, double duration);
    void (*log_line)(const char* format, ...);
    int local_rank; ///< Ranks on one node take different devices.
};

struct GpuProperties {
    char name[64];
    Index memory;
    double single_rate; ///< Of a large product, in operations per nanosecond.
    double double_rate;
};

/// It takes any block of a grid as an operand, and needs no handles.
class GpuExecutor : public Executor {
public:
    /// Returns when the tasks submitted so far have run. After a failure it returns false, and the rest is
    /// ignored.
    virtual bool wait() = 0;

protected:
    ~GpuExecutor() = default;
};

/// One thread uses it at a time.
class GpuPlugin {
public:
    /// Opens up to `wanted` devices, and returns how many work. If none does, failure() says why.
    virtual int open(int wanted) = 0;
    virtual const char* failure() const = 0;
    virtual GpuProperties properties(int device) const = 0;

    /// As Backend's. The algorithm gets a GpuExecutor. Tasks that no device can take run on the CPU.
    virtual Outcome run(int devices, int threads, Backend::Algorithm algorithm, const void* context) = 0;
    virtual Outcome fetch(int threads, Grid& grid) = 0;
    virtual void forget(Grid& grid) = 0;
    /// On the first device. Returns nothing if none has ever opened.
    virtual std::optional<Outcome> serve_bits(BitRequest& request) = 0;
    /// Returns nothing if there is no device to choose.
    virtual std::optional<Outcome> serve_sparse(sparse::DeviceRequest& request) = 0;
    /// Whether the last run wrote to any grid in the host's memory.
    virtual bool has_changed_home() const = 0;

    /// Runs a task on the host's own device memory, after the work that the host has queued there. Only the
    /// first operand, a column of results, is in host memory. Returns nothing if the others are not on one
    /// device.
    virtual std::optional<Outcome> run_on_device_data(const Task& task) = 0;

protected:
    ~GpuPlugin() = default;
};

using OpenGpuPlugin = GpuPlugin*(const GpuHost& host);
/// The number changes with anything that passes between the two.
inline constexpr const char* gpu_plugin_entry = "morse_gpu_plugin_1";

} // namespace morse::runtime
