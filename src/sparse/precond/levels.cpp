#include "sparse/precond/levels.hpp"

#include "runtime/crew.hpp"

namespace morse::sparse {
namespace {

/// The entries that repay handing a piece of a level to another thread.
constexpr Index least_piece = 1200;

} // namespace

Levels::Levels(const Pattern& A) : rows_(A.rows), entries_(A.nonzeros())
{
    if (entries_ < 32 * least_piece || runtime::available_threads() < 2) {
        return;
    }
    Array<Column> level(A.rows, 0);
    Column last = 0;
    for (Index i = 0; i < A.rows; ++i) {
        Index k = A.starts[i];
        for (; k < A.starts[i + 1] && A.columns[k] < i; ++k) {
            level[i] = std::max(level[i], level[A.columns[k]] + 1);
        }
        for (; k < A.starts[i + 1]; ++k) {
            if (A.columns[k] > i) {
                level[A.columns[k]] = std::max(level[A.columns[k]], level[i] + 1);
            }
        }
        last = std::max(last, level[i]);
    }
    if (entries_ < 2 * least_piece * (last + 1)) {
        return;
    }
    starts_.assign(last + 2, 0);
    for (const Column own : level) {
        ++starts_[own + 1];
    }
    for (Index k = 0; k <= last; ++k) {
        starts_[k + 1] += starts_[k];
    }
    std::vector<Index> next = starts_;
    Array<Column> order(A.rows);
    for (Index i = 0; i < A.rows; ++i) {
        order[next[level[i]]++] = static_cast<Column>(i);
    }
    renumbering_ = Permutation(std::move(order));
}

void Levels::run(bool backward, void (*body)(const void*, Span), const void* context) const
{
    const Index count = std::ssize(starts_) - 1;
    const int threads = starts_.empty() ? 1 : runtime::threads_for(static_cast<double>(entries_));
    if (threads == 1) {
        body(context, {0, rows_});
        return;
    }
    const auto piece_rows =
        static_cast<Index>(runtime::Crew::distance() * static_cast<double>(least_piece * rows_) /
                           static_cast<double>(entries_)) +
        1;
    const Index useful = std::clamp<Index>(2 * rows_ / (count * piece_rows), 1, threads);
    runtime::Crew::run(static_cast<int>(useful), [&](const runtime::Crew& crew) {
        for (Index step = 0; step < count; ++step) {
            const Index level = backward ? count - 1 - step : step;
            const Index first = starts_[level];
            const Index width = starts_[level + 1] - first;
            const Index pieces = std::clamp<Index>(width / piece_rows, 1, crew.size());
            crew.sum(static_cast<int>(pieces), [=](int piece) {
                const runtime::Range own = runtime::share(width, 8, pieces, piece);
                body(context, {first + own.first, first + own.first + own.count});
                return 0;
            });
        }
    });
}

} // namespace morse::sparse
