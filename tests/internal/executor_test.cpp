// The executor's promise: whatever order tasks run in, the result is that of the sequential order.
#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

#include "runtime/openmp_executor.hpp"
#include "runtime/task_graph.hpp"
#include "runtime/threads.hpp"

namespace morse::runtime {
namespace {

using Word = std::uint64_t;

/// Any change to the order of two tasks that share a written cell changes the result.
struct Mix {
    static constexpr const char* name = "mix";
    Word salt;

    void operator()(const Matrix<const Word>& input, const Matrix<Word>& output) const
    {
        Word sum = salt;
        for (Index i = 0; i < input.rows; ++i) {
            sum = sum * 31 + input(i, 0);
        }
        for (Index i = 0; i < output.rows; ++i) {
            output(i, 0) = output(i, 0) * 6364136223846793005U + sum;
        }
    }
};

/// A column of one-word tiles.
class Cells {
public:
    explicit Cells(std::size_t count) : words_(count, 1), handles_(count) {}

    Tiles<Word> operator()(std::size_t first, std::size_t count = 1)
    {
        const auto rows = static_cast<Index>(count);
        return {column_major(&words_[first], rows, 1, rows), {&handles_[first], count}};
    }
    const std::vector<Word>& words() const { return words_; }

private:
    std::vector<Word> words_;
    std::vector<Handle> handles_;
};

void submit_random_tasks(Executor& executor, Cells& cells, unsigned seed)
{
    std::mt19937_64 random(seed);
    const std::size_t half = cells.words().size() / 2;
    const auto range_in = [&](std::size_t offset) {
        const std::size_t first = random() % half;
        return cells(offset + first, 1 + random() % std::min<std::size_t>(half - first, 5));
    };
    for (int i = 0; i < 5000; ++i) {
        const std::size_t read_half = random() % 2 * half;
        const Priority priority = random() % 4 == 0 ? Priority::Urgent : Priority::Normal;
        const Tiles<Word> input = range_in(read_half);
        const Tiles<Word> output = range_in(half - read_half);
        executor.submit(priority, Mix{random()}, read(input), update(output));
    }
}

std::vector<Word> result_on(int threads, std::size_t cell_count, unsigned seed)
{
    Cells cells(cell_count);
    run_on_openmp(threads, [&](Executor& executor) { submit_random_tasks(executor, cells, seed); });
    return cells.words();
}

/// Runs nothing until asked to, so that the order is the graph's alone.
class HeldExecutor final : public Executor {
public:
    std::vector<Word> salts_in_running_order()
    {
        std::vector<Word> salts;
        while (graph_.ready_count() > 0) {
            TaskGraph::Node& node = graph_.take_ready(0);
            std::memcpy(&salts.emplace_back(), TaskGraph::task_of(node).arguments, sizeof(Word));
            graph_.finish(node, 0);
        }
        return salts;
    }
    Index ready_count() const { return graph_.ready_count(); }

private:
    void enqueue(const Task& task) override { graph_.add(task); }

    std::vector<std::byte> memory_ =
        std::vector<std::byte>(static_cast<std::size_t>(TaskGraph::bytes_for(16, 1)));
    TaskGraph graph_{memory_.data(), 16, 1};
};

TEST(Executor, GivesTheSequentialResult)
{
    for (unsigned seed = 0; seed < 20; ++seed) {
        const std::size_t cell_count = seed % 2 == 0 ? 8 : 400;
        EXPECT_EQ(result_on(available_threads(), cell_count, seed), result_on(1, cell_count, seed))
            << "seed " << seed;
    }
}

TEST(TaskGraph, UrgentTasksOvertakeOlderOnesButNotThoseTheyDependOn)
{
    Cells cells(4);
    HeldExecutor executor;
    executor.submit(Priority::Normal, Mix{0}, read(cells(0)), update(cells(1)));
    executor.submit(Priority::Normal, Mix{1}, read(cells(0)), update(cells(2)));
    executor.submit(Priority::Urgent, Mix{2}, read(cells(0)), update(cells(1)));
    executor.submit(Priority::Urgent, Mix{3}, read(cells(0)), update(cells(3)));
    EXPECT_EQ(executor.salts_in_running_order(), (std::vector<Word>{3, 0, 2, 1}));
}

TEST(TaskGraph, ReadersShareATileAndAWriterWaitsForThem)
{
    Cells cells(4);
    HeldExecutor executor;
    executor.submit(Priority::Normal, Mix{0}, read(cells(0)), update(cells(1)));
    executor.submit(Priority::Normal, Mix{1}, read(cells(0)), update(cells(2)));
    executor.submit(Priority::Urgent, Mix{2}, read(cells(3)), overwrite(cells(0)));
    EXPECT_EQ(executor.ready_count(), 2);
    EXPECT_EQ(executor.salts_in_running_order(), (std::vector<Word>{0, 1, 2}));
}

} // namespace
} // namespace morse::runtime
