// One call of the tile interface, from the time that it is made until its tasks have run.
#pragma once

#include <atomic>
#include <cfenv>

#include "descriptor/machine.hpp"
#include "descriptor/storage.hpp"

namespace morse::descriptor {

/// What a MORSE_sequence_t's `schedopt` points at. Jobs are numbered in the order of their calls.
struct Sequence {
    static constexpr Index never = std::numeric_limits<Index>::max();

    MORSE_sequence_t shown = {MORSE_SUCCESS, nullptr, this};
    std::atomic<Index> failed_at{never}; ///< The first job that is known to have failed.
    Index shown_at = never;              ///< The job whose failure `shown` holds.

    void fail_at(Index job)
    {
        for (Index known = failed_at; job < known && !failed_at.compare_exchange_weak(known, job);) {
        }
    }
};

class Workspace;

/// What a stage submits its tasks with.
struct Submission {
    runtime::Executor& executor;
    std::atomic<Index>& info; ///< Starts at 0. What tasks leave here is the call's status.
    const Machine& machine;
    Workspace& workspace;
};

/// What tasks need until they have run. Its methods throw std::bad_alloc, which fails the call.
class Workspace {
public:
    explicit Workspace(const Machine& machine) : machine_(machine) {}

    /// It throws on all ranks or on none, since they must submit the same tasks.
    template <class Value, class... Arguments>
    Value& keep(Arguments&&... arguments)
    {
        Value* value = nullptr;
        try {
            auto holder = std::make_unique<KeptValue<Value>>(std::forward<Arguments>(arguments)...);
            Value& made = holder->value;
            kept_.push_back(std::move(holder));
            value = &made;
        } catch (const std::bad_alloc&) {
        }
        if (machine_.agree(value != nullptr ? MORSE_SUCCESS : MORSE_ERR_OUT_OF_RESOURCES) != 0 ||
            value == nullptr) {
            throw std::bad_alloc();
        }
        return *value;
    }

    /// Makes a storage's attachment, and keeps the old one for the tasks that still use it.
    template <class Value, class... Arguments>
    Value& attach(Storage& storage, Arguments&&... arguments)
    {
        auto& value = keep<Value>(std::forward<Arguments>(arguments)...);
        std::swap(kept_.back(), storage.attachment);
        return value;
    }

    /// Null unless attach() left that type.
    template <class Value>
    static Value* attachment(const Storage& storage)
    {
        auto* holder = dynamic_cast<KeptValue<Value>*>(storage.attachment.get());
        return holder != nullptr ? &holder->value : nullptr;
    }

    /// Uninitialised. Null when it is refused.
    template <class T>
    T* borrow(Index count)
    {
        return reinterpret_cast<T*>(borrow_bytes(count * Index{sizeof(T)}));
    }

    Index bytes_borrowed() const;
    /// After a run.
    void release(runtime::Backend& backend);

private:
    std::byte* borrow_bytes(Index bytes);

    const Machine& machine_;
    std::vector<std::unique_ptr<Kept>> kept_;
    std::vector<Memory> blocks_; ///< Some stay between runs, because touching fresh pages is slow.
    std::size_t borrowed_ = 0;
};

enum class Start : unsigned char {
    AtOnce,   ///< Its tasks overlap those before them.
    IfSound,  ///< After those have run, and only if none of the call's has failed.
    Threaded, ///< As IfSound, for a task on single-tile matrices that uses all the cores by itself.
    Last      ///< As AtOnce, but also after a factorization has broken down.
};

struct Stage {
    virtual ~Stage() = default;
    virtual void submit(const Submission& submission) const = 0;

    Start start = Start::AtOnce;
};

struct Use {
    std::shared_ptr<Storage> storage;
    bool writes;
};

class Monitor;

struct Job final : runtime::Watcher {
    std::vector<Use> uses;
    std::vector<std::unique_ptr<Stage>> stages;
    std::function<void()> action; ///< Runs when all before it has, while nothing else does.
    bool fetches = false;         ///< Whether its tiles come home when it ends.
    Sequence* sequence = nullptr;
    MORSE_request_t* request = nullptr;
    std::atomic<Index> info{0};

    // The engine's own.
    Index number = 0;
    femode_t modes = {};
    bool is_awaited = false;
    bool is_admitted = false;
    bool may_skip = false; ///< Whether tasks are dropped once an earlier job of the sequence has failed.
    std::size_t next_stage = 0;
    Job* next = nullptr;

    // The monitor's own.
    Monitor* monitor = nullptr;
    Index task_count = 0;
    Index tasks_done = 0;

    bool has_stage_left() const { return next_stage < stages.size(); }
    bool is_flushed() const { return sequence != nullptr && sequence->failed_at < number; }
    bool is_cancelled() const override { return may_skip && is_flushed(); }
    void note_end(const runtime::Task& task, double seconds) override;
    void note_fault() override { info = MORSE_ERR_UNEXPECTED; }
};

} // namespace morse::descriptor
