#include "runtime/task_graph.hpp"

#include <algorithm>

namespace morse::runtime {

struct TaskGraph::Node {
    Task task;
    std::uint64_t rank; ///< Lowest runs first.
    Index waiting_for;
    Node* next;
};

struct TaskGraph::Request {
    Node* node;
    Request* next;
    bool writes;
};

struct __attribute__((may_alias)) TaskGraph::Queue {
    Request* first;
    Request* last;
    int admitted;
    bool is_written;

    static Queue& of(Handle& handle)
    {
        static_assert(sizeof(Queue) <= sizeof handle.state);
        return *reinterpret_cast<Queue*>(handle.state);
    }
};

namespace {

Index requests_for(Index capacity)
{
    return 4 * capacity + Task::most_handles;
}

std::span<const Operand> operands_of(const Task& task)
{
    return {task.operands, task.operand_count};
}

std::span<Handle> handles_of(const Operand& operand)
{
    return {operand.handles, static_cast<std::size_t>(operand.handle_count)};
}

constexpr auto runs_later = [](const auto* a, const auto* b) { return a->rank > b->rank; };

} // namespace

template <class Item>
Item& TaskGraph::Pool<Item>::take()
{
    --available;
    return freed != nullptr ? *std::exchange(freed, freed->next) : *fresh++;
}

template <class Item>
void TaskGraph::Pool<Item>::give_back(Item& item)
{
    ++available;
    item.next = std::exchange(freed, &item);
}

Index TaskGraph::bytes_for(Index capacity)
{
    return capacity * Index{sizeof(Node) + sizeof(void*)} + requests_for(capacity) * Index{sizeof(Request)};
}

TaskGraph::TaskGraph(std::byte* memory, Index capacity)
    : capacity_(capacity), nodes_{reinterpret_cast<Node*>(memory), nullptr, capacity},
      requests_{reinterpret_cast<Request*>(nodes_.fresh + capacity), nullptr, requests_for(capacity)},
      ready_(reinterpret_cast<Node**>(requests_.fresh + requests_.available))
{
}

bool TaskGraph::has_room_for(const Task& task) const
{
    Index handles = 0;
    for (const Operand& operand : operands_of(task)) {
        handles += operand.handle_count;
    }
    return nodes_.available > 0 && requests_.available >= handles;
}

void TaskGraph::add(const Task& task)
{
    Node& node = nodes_.take();
    node.task = task;
    node.rank = (static_cast<std::uint64_t>(task.priority) << 62U) | submitted_++;
    node.waiting_for = 1; // Until all its requests are queued.
    for (const Operand& operand : operands_of(task)) {
        for (Handle& handle : handles_of(operand)) {
            Request& request = requests_.take();
            request = {&node, nullptr, operand.access != Access::Read};
            ++node.waiting_for;
            Queue& queue = Queue::of(handle);
            (queue.first == nullptr ? queue.first : queue.last->next) = &request;
            queue.last = &request;
            admit(queue);
        }
    }
    satisfy(node);
}

TaskGraph::Node& TaskGraph::take_ready()
{
    std::pop_heap(ready_, ready_ + ready_count_, runs_later);
    return *ready_[--ready_count_];
}

const Task& TaskGraph::task_of(const Node& node)
{
    return node.task;
}

void TaskGraph::finish(Node& node)
{
    for (const Operand& operand : operands_of(node.task)) {
        for (Handle& handle : handles_of(operand)) {
            Queue& queue = Queue::of(handle);
            --queue.admitted;
            admit(queue);
        }
    }
    nodes_.give_back(node);
}

void TaskGraph::admit(Queue& queue)
{
    while (queue.first != nullptr && (queue.admitted == 0 || !(queue.is_written || queue.first->writes))) {
        Request& request = *std::exchange(queue.first, queue.first->next);
        ++queue.admitted;
        queue.is_written = request.writes;
        satisfy(*request.node);
        requests_.give_back(request);
    }
}

void TaskGraph::satisfy(Node& node)
{
    if (--node.waiting_for == 0) {
        ready_[ready_count_++] = &node;
        std::push_heap(ready_, ready_ + ready_count_, runs_later);
    }
}

} // namespace morse::runtime
