// Which submitted tasks may run, in fixed memory. Its user does the locking.
#pragma once

#include <cstdint>

#include "runtime/executor.hpp"

namespace morse::runtime {

/// Each tile queues the accesses to it in submission order, and admits one writer or a run of readers.
/// A task is ready once every one of its accesses is admitted.
class TaskGraph {
public:
    struct Node;

    static Index bytes_for(Index capacity, int threads);

    /// Holds up to `capacity` unfinished tasks in `memory`.
    TaskGraph(std::byte* memory, Index capacity, int threads);

    bool has_room_for(const Task& task) const;
    void add(const Task& task);

    Index ready_count() const { return ready_count_; }
    Index unfinished_count() const { return capacity_ - nodes_.available; }

    /// The ready task that this thread should run next: an urgent one, else the oldest of those whose tile it
    /// was the last to update, else the oldest of all.
    Node& take_ready(int thread);
    static const Task& task_of(const Node& node);
    void finish(Node& node, int thread);

private:
    struct Request;
    struct Queue;

    /// Reuses freed items before it touches fresh ones.
    template <class Item>
    struct Pool {
        Item* fresh;
        Item* freed;
        Index available;

        Item& take();
        void give_back(Item& item);
    };

    void admit(Queue& queue);
    void satisfy(Node& node);

    Index capacity_;
    Pool<Node> nodes_;
    Pool<Request> requests_;
    std::span<Node*> ready_; ///< A heap of the tasks with no home, then one for each thread.
    Index ready_count_ = 0;
    std::uint64_t submitted_ = 0;
};

} // namespace morse::runtime
