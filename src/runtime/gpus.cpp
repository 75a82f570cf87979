#include "runtime/gpus.hpp"

#include <atomic>
#include <cerrno>
#include <cfenv>
#include <cstdio>
#include <pthread.h>

#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "runtime/plugin.hpp"
#include "runtime/threads.hpp"
#include "runtime/trace.hpp"

namespace morse::runtime {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
bool has_tried = false;
GpuPlugin* plugin = nullptr;
char why_no_plugin[sizeof GpuReport::why_none];

/// CUDA does not survive a fork, and another thread may have been in the middle of a run.
__attribute__((constructor)) void watch_for_forks()
{
    pthread_atfork(nullptr, nullptr, [] {
        mutex = PTHREAD_MUTEX_INITIALIZER;
        if (has_tried) {
            plugin = nullptr;
            std::strcpy(why_no_plugin, "this process was forked after its parent had looked for them");
        }
    });
}

/// The use of the plug-in. What CUDA's libraries do to the thread's errno and exception flags is undone.
class Turn {
public:
    Turn()
    {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
        feholdexcept(&environment_);
        pthread_mutex_lock(&mutex);
    }
    ~Turn()
    {
        pthread_mutex_unlock(&mutex);
        fesetenv(&environment_);
        pthread_setcancelstate(cancel_state_, nullptr);
        errno = host_errno_;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

private:
    int host_errno_ = errno;
    int cancel_state_ = 0;
    fenv_t environment_{};
};

void load_plugin()
{
    if (std::exchange(has_tried, true)) {
        return;
    }
    const PluginEntry entry = open_plugin("libmorse_cuda.so", gpu_plugin_entry);
    std::snprintf(why_no_plugin, sizeof why_no_plugin, "%s",
                  entry.address == nullptr ? entry.error : "no memory");
    if (entry.address != nullptr) {
        plugin = reinterpret_cast<OpenGpuPlugin*>(entry.address)(
            {run_team, run_task_alone, note_device_task, log_line, settings().local_rank});
    }
}

} // namespace

GpuReport open_gpus(int wanted)
{
    const Turn turn;
    load_plugin();
    GpuReport report{};
    report.count = plugin != nullptr ? plugin->open(wanted) : 0;
    if (report.count > 0) {
        report.first = plugin->properties(0);
    } else {
        std::snprintf(report.why_none, sizeof report.why_none, "%s",
                      plugin != nullptr ? plugin->failure() : why_no_plugin);
    }
    return report;
}

int GpuBackend::threads() const
{
    return threads_ > 0 ? threads_ : available_threads();
}

Outcome GpuBackend::run_algorithm(Algorithm algorithm, const void* context)
{
    const Turn turn;
    if (plugin == nullptr) {
        return Outcome::Fault;
    }
    const Outcome outcome = plugin->run(devices_, threads(), algorithm, context);
    is_home_unchanged_ = !plugin->has_changed_home();
    return outcome;
}

Outcome GpuBackend::fetch(Grid& grid)
{
    const Turn turn;
    if (plugin == nullptr) {
        return grid.state == nullptr ? Outcome::Done : Outcome::Fault;
    }
    return plugin->fetch(threads(), grid);
}

void GpuBackend::forget(Grid& grid)
{
    const Turn turn;
    if (plugin != nullptr) {
        plugin->forget(grid);
    }
    grid.state = nullptr;
}

std::optional<Outcome> serve_bits(BitRequest& request)
{
    if (settings().gpus == 0) {
        return std::nullopt;
    }
    const Turn turn;
    load_plugin();
    return plugin != nullptr ? plugin->serve_bits(request) : std::nullopt;
}

std::optional<Outcome> serve_sparse(sparse::DeviceRequest& request)
{
    if (settings().gpus == 0) {
        return std::nullopt;
    }
    const Turn turn;
    load_plugin();
    return plugin != nullptr ? plugin->serve_sparse(request) : std::nullopt;
}

bool try_on_gpu(const Task& task)
{
    // Below this order a core is done before the tiles have travelled.
    const Index least_order = settings().gpus > 0 ? 1 : 384;
    const auto is_large = [&](const Operand& operand) {
        return std::min(operand.view.rows, operand.view.cols) >= least_order;
    };
    static std::atomic<bool> is_taken{false};
    if (task.kernel->operation == Operation::Other || task.watcher == nullptr ||
        !std::all_of(task.operands, task.operands + task.operand_count, is_large) ||
        is_taken.exchange(true)) {
        return false;
    }
    Task own = task;
    Grid grids[Task::most_operands] = {};
    for (std::size_t i = 0; i < task.operand_count; ++i) {
        const Block& view = task.operands[i].view;
        grids[i] = {view, view.rows, view.cols, task.operands[i].element_size};
        own.operands[i].place = {&grids[i]};
    }
    GpuBackend gpu(1, 1);
    const Outcome outcome = gpu.run([&](Executor& executor) {
        executor.enqueue(own);
        std::for_each_n(grids, task.operand_count, [&](Grid& grid) { executor.send_home(grid); });
    });
    std::for_each_n(grids, task.operand_count, [&](Grid& grid) { gpu.forget(grid); });
    is_taken = false;
    if (outcome != Outcome::Done && !gpu.is_home_unchanged()) {
        task.watcher->note_fault();
    }
    return outcome == Outcome::Done || !gpu.is_home_unchanged();
}

std::optional<Outcome> run_on_device_data(const Task& task)
{
    const Turn turn;
    load_plugin();
    return plugin != nullptr ? plugin->run_on_device_data(task) : std::nullopt;
}

} // namespace morse::runtime
