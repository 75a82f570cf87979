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

    static Index bytes_for(Index capacity);

    /// Holds up to `capacity` unfinished tasks in `memory`.
    TaskGraph(std::byte* memory, Index capacity);

    bool has_room_for(const Task& task) const;
    void add(const Task& task);

    Index ready_count() const { return ready_count_; }
    Index unfinished_count() const { return capacity_ - nodes_.available; }

    /// The ready task to run next: urgent ones first, then the oldest.
    Node& take_ready();
    static const Task& task_of(const Node& node);
    void finish(Node& node);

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
    Node** ready_; ///< A heap.
    Index ready_count_ = 0;
    std::uint64_t submitted_ = 0;
};

} // namespace morse::runtime
