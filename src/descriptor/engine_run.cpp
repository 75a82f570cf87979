// What the runner does: joins jobs into a run, and settles them and their storages afterwards.
#include "descriptor/engine.hpp"

#include "runtime/team.hpp"
#include "runtime/trace.hpp"

namespace morse::descriptor {
namespace {

using runtime::Executor;
using runtime::Task;

/// Jobs hold their memory until their run ends.
constexpr int most_jobs_in_run = 64;
constexpr Index most_bytes_borrowed = Index{256} << 20;

Status first_of(Status earlier, Status later)
{
    return earlier != MORSE_SUCCESS ? earlier : later;
}

/// An error matters more than a breakdown, which it may have caused.
void fail(Job& job, Status error)
{
    if (error != MORSE_SUCCESS && job.info >= 0) {
        job.info = error;
    }
}

struct Counter final : Executor {
    Index count = 0;

    void enqueue(const Task& /*task*/) override { ++count; }
};

/// Marks tasks as one job's.
class Watched final : public Executor {
public:
    Watched(Executor& executor, Job& job) : executor_(executor), job_(job) {}

    void enqueue(const Task& task) override
    {
        if (job_.monitor != nullptr) {
            job_.monitor->note_submitted(task, job_);
        }
        Task marked = task;
        marked.watcher = &job_;
        executor_.enqueue(marked);
    }

    void send_home(runtime::Grid& grid) override { executor_.send_home(grid); }

private:
    Executor& executor_;
    Job& job_;
};

/// Passes over the stages that a failure has made pointless.
void skip_stages(Job& job)
{
    while (job.has_stage_left() && (job.info < 0 || job.is_flushed() ||
                                    (job.info > 0 && job.stages[job.next_stage]->start != Start::Last))) {
        ++job.next_stage;
    }
}

bool is_at(const Job& job, Start start)
{
    return job.has_stage_left() && job.stages[job.next_stage]->start == start;
}

bool starts_a_run(const Job& job)
{
    return is_at(job, Start::IfSound) || is_at(job, Start::Threaded);
}

bool is_used_by(const Job& job, const Storage& storage)
{
    return std::any_of(job.uses.begin(), job.uses.end(),
                       [&](const Use& use) { return use.storage.get() == &storage; });
}

/// The program cannot ask later for tiles that no descriptor of ours stands for.
bool comes_home(bool is_asked_for, const Storage& storage)
{
    return (is_asked_for || storage.descriptors == 0) && !storage.is_temporary();
}

} // namespace

/// Makes one run, and returns its last job, which may have stages left.
Job& Engine::run_from(Job& first)
{
    Status outcome = MORSE_SUCCESS;
    if (first.is_admitted) {
        note_uses(first);
    } else {
        if (must_wait(first, false)) {
            for (Known& known : known_) {
                outcome = first_of(outcome, machine.size > 1 || conflicts(known, first) ? fetch(known) : 0);
            }
        }
        admit(first);
    }
    Job* last = &first;
    if (is_at(first, Start::Threaded) && machine.size == 1) {
        outcome = first_of(outcome, run_threaded(first));
    } else if (first.has_stage_left()) {
        const auto algorithm = [&](Executor& executor) {
            for (int jobs = 1; submit_stages(*last, executor, last == &first) && jobs < most_jobs_in_run;) {
                Job* const next = follower(*last, executor);
                if (next == nullptr) {
                    break;
                }
                admit(*next);
                jobs += next->is_flushed() ? 0 : 1;
                last = next;
            }
        };
        outcome = first_of(outcome, status_of(machine.backend->run(algorithm)));
    }
    workspace_.release(*machine.backend);
    monitor.note_end_of_run();
    for (Job* job = &first; job != last; job = job->next) {
        settle(*job, outcome);
    }
    settle(*last, outcome);
    return *last;
}

Status Engine::run_threaded(Job& job)
{
    for (Known& known : known_) {
        if (known.storage->descriptors == 0 && is_used_by(job, *known.storage)) {
            if (const Status status = fetch(known); status != MORSE_SUCCESS) {
                return status;
            }
        }
    }
    const runtime::OneThread alone(machine.threads == 1);
    runtime::InlineExecutor here;
    Watched watched(here, job);
    submit(job, *job.stages[job.next_stage++], watched);
    return MORSE_SUCCESS;
}

/// The next job, if it may join the run. One that has not come yet is awaited while tasks are left.
Job* Engine::follower(const Job& last, Executor& executor)
{
    Lock lock(mutex_);
    if (machine.size > 1) {
        changed_.wait(lock, [&] { return last.next != nullptr; });
    }
    for (bool has_tasks = true; has_tasks && last.next == nullptr;) {
        lock.unlock();
        has_tasks = executor.help();
        lock.lock();
    }
    Job* const next = last.next;
    const bool is_held_back = is_paused_ && machine.size == 1 && !last_->is_awaited;
    lock.unlock();
    const bool is_full = workspace_.bytes_borrowed() > most_bytes_borrowed;
    return next == nullptr || is_held_back || must_wait(*next, starts_a_run(*next) || is_full) ? nullptr
                                                                                               : next;
}

/// Tasks are ordered by the handles of one storage, so two storages over the same memory take turns.
bool Engine::conflicts(const Known& known, const Job& job)
{
    return known.is_used && std::any_of(job.uses.begin(), job.uses.end(), [&](const Use& use) {
               return use.storage != known.storage && (use.writes || known.is_written) &&
                      use.storage->overlaps(*known.storage);
           });
}

bool Engine::must_wait(const Job& job, bool is_certain)
{
    if (job.is_flushed() || job.action) {
        return false;
    }
    const auto is_in_the_way = [&](const Known& known) { return conflicts(known, job); };
    return machine.agree(is_certain || std::any_of(known_.begin(), known_.end(), is_in_the_way) ? 1 : 0) != 0;
}

void Engine::note_uses(const Job& job)
{
    for (const Use& use : job.uses) {
        auto known = std::find_if(known_.begin(), known_.end(),
                                  [&](const Known& other) { return other.storage == use.storage; });
        if (known == known_.end()) {
            known = known_.insert(known, {use.storage, true, false});
        }
        known->is_used = true;
        known->is_written = known->is_written || use.writes;
    }
}

void Engine::admit(Job& job)
{
    job.is_admitted = true;
    job.may_skip = machine.is_local && job.sequence != nullptr;
    job.monitor = monitor.is_on() ? &monitor : nullptr;
    job.is_timed = monitor.is_profiling();
    try {
        known_.reserve(known_.size() + job.uses.size());
    } catch (const std::bad_alloc&) {
        fail(job, MORSE_ERR_OUT_OF_RESOURCES);
    }
    if (job.is_flushed()) {
        job.uses.clear();
    } else if (!job.action) {
        job.info = machine.agree(static_cast<Status>(job.info));
    }
    if (job.info != 0) {
        job.uses.clear();
        if (job.sequence != nullptr) {
            job.sequence->fail_at(job.number);
        }
    }
    note_uses(job);
    skip_stages(job);
    if (monitor.shows_progress && job.has_stage_left()) {
        Counter counter;
        for (const auto& stage : job.stages) {
            if (job.info >= 0) {
                submit(job, *stage, counter);
            }
        }
        // The other ranks count too, since a stage may need their agreement.
        job.task_count = machine.rank == 0 ? ceil_div(counter.count, machine.size) : 0;
    }
}

/// Returns whether the run may go on to another job.
bool Engine::submit_stages(Job& job, Executor& executor, bool starts_run)
{
    Watched watched(executor, job);
    for (; job.has_stage_left() && job.info >= 0; starts_run = false) {
        if (starts_a_run(job) && !starts_run) {
            return false;
        }
        submit(job, *job.stages[job.next_stage++], watched);
    }
    job.next_stage = job.stages.size();
    for (const Use& use : job.uses) {
        if (comes_home(job.fetches, *use.storage)) {
            executor.send_home(use.storage->grid);
        }
    }
    return !job.is_awaited;
}

void Engine::submit(Job& job, const Stage& stage, Executor& executor)
{
    try {
        stage.submit({executor, job.info, machine, workspace_});
    } catch (const std::bad_alloc&) {
        fail(job, MORSE_ERR_OUT_OF_RESOURCES);
    }
}

/// Once a job's tasks have run: agrees on its status, and ends it unless it has stages left.
void Engine::settle(Job& job, Status outcome)
{
    const bool has_run = !job.uses.empty();
    fail(job, outcome);
    if (has_run) {
        job.info = machine.agree(static_cast<Status>(job.info));
        skip_stages(job);
    }
    if (job.has_stage_left()) {
        return;
    }
    if (job.action) {
        job.action();
    }
    const Status fetched =
        let_go(job.fetches, [&](const Storage& storage) { return is_used_by(job, storage); });
    fail(job, has_run ? machine.agree(fetched) : fetched);
    monitor.note_end(job);
    const std::lock_guard guard(mutex_);
    publish(job, job.is_flushed() ? MORSE_ERR_SEQUENCE_FLUSHED : static_cast<Status>(job.info));
}

Status Engine::fetch(Known& known) const
{
    known.is_written = false;
    return std::exchange(known.is_used, false) ? status_of(machine.backend->fetch(known.storage->grid))
                                               : MORSE_SUCCESS;
}

/// For the storages that it applies to: fetches what comes home, and forgets what no descriptor stands for.
template <class Applies>
Status Engine::let_go(bool fetches, const Applies& applies)
{
    Status status = MORSE_SUCCESS;
    for (Known& known : known_) {
        Storage& storage = *known.storage;
        if (!applies(storage)) {
            continue;
        }
        if (comes_home(fetches, storage)) {
            status = first_of(status, fetch(known));
        }
        if (storage.descriptors == 0) {
            storage.for_each_grid([&](runtime::Grid& grid) { machine.backend->forget(grid); });
            known.storage = nullptr;
        }
    }
    std::erase_if(known_, [&](const Known& known) { return !known.storage || machine.is_local; });
    return status;
}

Status Engine::drop_descriptor(Storage& storage)
{
    --storage.descriptors;
    return let_go(false, [&](const Storage& other) { return &other == &storage; });
}

Status Engine::keep_on_disk(const std::shared_ptr<Storage>& storage)
{
    Status status = machine.has_disk() ? MORSE_SUCCESS : recall_all();
    try {
        known_.reserve(known_.size() + 1);
    } catch (const std::bad_alloc&) {
        status = MORSE_ERR_OUT_OF_RESOURCES;
    }
    status = status != MORSE_SUCCESS ? status : machine.keep_on_disk(storage->grid);
    if (status == MORSE_SUCCESS) {
        storage->is_on_disk = true;
        known_.push_back({storage, false, false});
    }
    return status;
}

Status Engine::recall_all()
{
    Status status = MORSE_SUCCESS;
    for (const Known& known : known_) {
        known.storage->for_each_grid([&](runtime::Grid& grid) {
            status =
                first_of(status, known.storage->shape.ooc != 0 ? 0 : status_of(machine.backend->fetch(grid)));
            machine.backend->forget(grid);
        });
        known.storage->is_on_disk = false;
    }
    known_.clear();
    return status;
}

} // namespace morse::descriptor
