// The queue of jobs, and the thread that serves it.
#include "descriptor/engine.hpp"

#include <pthread.h>

namespace morse::descriptor {

std::unique_ptr<Job> Engine::make_job()
{
    std::unique_ptr<Job> job(new (std::nothrow) Job);
    if (machine.size == 1) {
        return job;
    }
    const std::lock_guard guard(mutex_);
    if (!spare_) {
        spare_.reset(new (std::nothrow) Job);
    }
    if (!job && spare_) {
        job = std::move(spare_);
        job->info = MORSE_ERR_OUT_OF_RESOURCES;
    }
    return job;
}

Status Engine::start(std::unique_ptr<Job> job)
{
    const std::lock_guard guard(mutex_);
    const Status status = enter(*job);
    // Other processes have to hear of a failure.
    if (status == MORSE_SUCCESS || (machine.size > 1 && status != MORSE_ERR_SEQUENCE_FLUSHED)) {
        append(*job.release());
        wake_thread();
    }
    return status;
}

Status Engine::refuse(Job& job)
{
    const std::lock_guard guard(mutex_);
    return enter(job);
}

/// Gives a job its place in its sequence.
Status Engine::enter(Job& job)
{
    const auto status = static_cast<Status>(job.info);
    job.number = ++calls_;
    Sequence* const sequence = job.sequence;
    if (sequence == nullptr) {
        return status;
    }
    if (sequence->shown.status != MORSE_SUCCESS) {
        publish(job, MORSE_ERR_SEQUENCE_FLUSHED);
        return MORSE_ERR_SEQUENCE_FLUSHED;
    }
    if (sequence->shown_at != Sequence::never) {
        // The program has cleared the failure.
        sequence->failed_at = sequence->shown_at = Sequence::never;
    }
    job.request->status = MORSE_SUCCESS;
    publish(job, status);
    return status;
}

Status Engine::finish(Job& job)
{
    if (InCallback::applies()) {
        return MORSE_ERR_NOT_SUPPORTED;
    }
    // The queue points into this thread's stack.
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    Lock lock(mutex_);
    job.number = ++calls_;
    job.is_awaited = true;
    append(job);
    while (ended_ < job.number) {
        if (has_runner_) {
            changed_.notify_all();
            changed_.wait(lock, [&] { return !has_runner_ || ended_ >= job.number; });
        } else {
            take_turn(lock);
        }
    }
    pthread_setcancelstate(cancel_state, nullptr);
    return static_cast<Status>(job.info);
}

Status Engine::set_paused(bool is_paused)
{
    const std::lock_guard guard(mutex_);
    is_paused_ = is_paused;
    wake_thread();
    return MORSE_SUCCESS;
}

void Engine::stop()
{
    Lock lock(mutex_);
    is_stopping_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !has_thread_; });
}

void Engine::forget_threads()
{
    new (&mutex_) std::mutex;
    new (&changed_) std::condition_variable;
    has_runner_ = has_thread_ = false;
    first_ = last_ = nullptr;
    if (machine.wants_columns()) {
        machine.leave_gpus();
    }
}

void Engine::append(Job& job)
{
    fegetmode(&job.modes);
    (first_ == nullptr ? first_ : last_->next) = &job;
    last_ = &job;
}

/// If a thread is refused, the jobs run when they are waited for.
void Engine::wake_thread()
{
    changed_.notify_all();
    if (has_thread_ || is_paused_ || first_ == nullptr) {
        return;
    }
    const auto body = [](void* engine) -> void* {
        static_cast<Engine*>(engine)->serve();
        return nullptr;
    };
    pthread_t thread{};
    has_thread_ = pthread_create(&thread, nullptr, body, this) == 0;
    if (has_thread_) {
        pthread_detach(thread);
    }
}

/// Leaves after an idle second, since a process whose own threads have all ended would otherwise live on.
void Engine::serve()
{
    Lock lock(mutex_);
    const auto has_news = [&] { return is_stopping_ || (first_ != nullptr && !has_runner_ && !is_paused_); };
    while ((changed_.wait_for(lock, std::chrono::seconds(1), has_news) || has_runner_) && !is_stopping_) {
        if (has_news()) {
            take_turn(lock);
        }
    }
    has_thread_ = false;
    changed_.notify_all();
}

void Engine::take_turn(Lock& lock)
{
    has_runner_ = true;
    Job* job = first_;
    lock.unlock();
    femode_t own_modes{};
    fegetmode(&own_modes);
    fesetmode(&job->modes);
    const Job* const last = &run_from(*job);
    fesetmode(&own_modes);
    lock.lock();
    for (bool is_last = false; !is_last && !job->has_stage_left(); job = first_) {
        is_last = job == last;
        first_ = job->next;
        ended_ = job->number;
        if (!job->is_awaited) {
            delete job;
        }
    }
    has_runner_ = false;
    changed_.notify_all();
}

/// Success is never written here, since a program may have let go of a request that it does not read.
void Engine::publish(const Job& job, Status status)
{
    Sequence* const sequence = job.sequence;
    if (status == MORSE_SUCCESS || sequence == nullptr) {
        return;
    }
    if (job.number < sequence->shown_at) {
        sequence->fail_at(job.number);
        sequence->shown_at = job.number;
        sequence->shown.status = job.request->status = status;
        sequence->shown.request = job.request;
    } else if (job.request != sequence->shown.request) {
        job.request->status = status;
    }
}

} // namespace morse::descriptor
