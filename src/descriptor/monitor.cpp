#include "descriptor/monitor.hpp"

#include <set>

#include "core/verbose.hpp"

namespace morse::descriptor {
namespace {

constexpr const char* graph_file = "morse_dag.dot";

thread_local int callbacks = 0;

} // namespace

InCallback::InCallback()
{
    ++callbacks;
}

InCallback::~InCallback()
{
    --callbacks;
}

bool InCallback::applies()
{
    return callbacks > 0;
}

void Job::note_end(const runtime::Task& task, double seconds)
{
    if (may_skip && info != 0) {
        sequence->fail_at(number);
    }
    if (monitor != nullptr) {
        monitor->note_end(task, *this, seconds);
    }
}

void Monitor::set_profiling(bool is_on)
{
    is_profiling_ = is_on;
    if (is_on || totals_.empty()) {
        return;
    }
    double seconds = 0;
    for (const auto& [name, total] : totals_) {
        seconds += total.seconds;
    }
    log_line("%-16s %10s %12s %12s %7s", "kernel", "tasks", "total (ms)", "mean (us)", "share");
    for (const auto& [name, total] : totals_) {
        if (total.tasks > 0) {
            log_line("%-16.*s %10td %12.3f %12.1f %6.1f%%", static_cast<int>(name.size()), name.data(),
                     total.tasks, total.seconds * 1e3, total.seconds * 1e6 / static_cast<double>(total.tasks),
                     seconds > 0 ? 100 * total.seconds / seconds : 0);
        }
    }
    totals_.clear();
}

Status Monitor::set_graph(bool is_on)
{
    bool is_sound = true;
    if (is_on && graph_ == nullptr) {
        graph_ = std::fopen(graph_file, "we");
        nodes_ = 0;
        is_graph_whole_ = true;
        is_sound = graph_ != nullptr && std::fputs("digraph morse {\n", graph_) >= 0;
    } else if (!is_on && graph_ != nullptr) {
        std::fputs("}\n", graph_);
        is_sound = std::ferror(graph_) == 0;
        is_sound = std::fclose(std::exchange(graph_, nullptr)) == 0 && is_sound;
        if (!is_graph_whole_) {
            return MORSE_ERR_OUT_OF_RESOURCES;
        }
    }
    return is_sound ? MORSE_SUCCESS : MORSE_ERR_FILESYSTEM;
}

/// The task is submitted all the same, since other ranks may wait for it.
void Monitor::note_submitted(const runtime::Task& task, const Job& job)
{
    try {
        record(task, job);
    } catch (const std::bad_alloc&) {
        is_graph_whole_ = false;
    }
}

void Monitor::record(const runtime::Task& task, const Job& job)
{
    if (is_profiling_) {
        // Here, where memory may be refused, and not on a worker.
        const std::lock_guard guard(mutex_);
        totals_.try_emplace(task.kernel->name);
    }
    if (graph_ == nullptr) {
        return;
    }
    const Index node = ++nodes_;
    std::set<Index> before;
    for (const runtime::Operand& operand : std::span(task.operands, task.operand_count)) {
        for (int i = 0; i < operand.handle_count; ++i) {
            History& tile = history_[operand.handles + i];
            if (operand.access == runtime::Access::Read || tile.readers.empty()) {
                before.insert(tile.writer);
            }
            if (operand.access == runtime::Access::Read) {
                tile.readers.push_back(node);
            } else {
                before.insert(tile.readers.begin(), tile.readers.end());
                tile = {node, {}};
            }
        }
    }
    std::fprintf(graph_, "  t%td [label=\"%s\", tooltip=\"%s\"];\n", node, task.kernel->name, job.routine);
    for (const Index other : before) {
        if (other != 0 && other != node) {
            std::fprintf(graph_, "  t%td -> t%td;\n", other, node);
        }
    }
}

void Monitor::note_end(const runtime::Task& task, Job& job, double seconds)
{
    const std::lock_guard guard(mutex_);
    if (const auto found = totals_.find(task.kernel->name); found != totals_.end()) {
        ++found->second.tasks;
        found->second.seconds += seconds;
    }
    // The last report waits for the end of the job.
    if (job.tasks_done + 1 < job.task_count) {
        const Index percent = 100 * job.tasks_done++ / job.task_count;
        if (100 * job.tasks_done / job.task_count > percent) {
            show_progress(job);
        }
    }
}

void Monitor::note_end(Job& job)
{
    if (job.task_count > 0) {
        job.tasks_done = job.task_count;
        show_progress(job);
    }
}

void Monitor::show_progress(const Job& job) const
{
    if (report != nullptr) {
        const Index unit = ceil_div(job.task_count, std::numeric_limits<int>::max());
        const InCallback scope;
        report(static_cast<int>(job.tasks_done / unit), static_cast<int>(job.task_count / unit));
    } else {
        std::fprintf(stderr, "\rmorse: %s %3td%%%s", job.routine, 100 * job.tasks_done / job.task_count,
                     job.tasks_done == job.task_count ? "\n" : "");
    }
}

} // namespace morse::descriptor
