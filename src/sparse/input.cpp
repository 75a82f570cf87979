#include "sparse/input.hpp"

#include <atomic>

#include "sparse/pieces.hpp"
#include "sparse/status.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {
namespace {

/// The first i below `size` that is wrong, or -1.
template <class IsWrong>
Index find_wrong(Index size, const IsWrong& is_wrong)
{
    std::atomic<bool> has_one{false};
    Blocks(size, size).each(0.5, [&](Index /*block*/, Span own) {
        bool found = false;
        for (Index i = own.first; i < own.end; ++i) {
            found |= is_wrong(i);
        }
        if (found) {
            has_one = true;
        }
    });
    for (Index i = 0; has_one && i < size; ++i) {
        if (is_wrong(i)) {
            return i;
        }
    }
    return -1;
}

void check_indices(const char* name, const std::int32_t* indices, Index count, Index size, int base)
{
    const Span range{base, size + base};
    if (const Index k = find_wrong(count, [&](Index i) { return !range.holds(indices[i]); }); k >= 0) {
        throw failure(Status::BadIndex, "entry %td has the %s index %d, outside %td to %td", k + base, name,
                      indices[k], range.first, range.end - 1);
    }
}

template <class T>
bool is_finite(T x)
{
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

} // namespace

Index count_entries(const Layout& layout)
{
    if (layout.format == Layout::Coordinates) {
        return layout.count;
    }
    const auto pointer = [&](Index line) {
        return layout.starts64 != nullptr ? layout.starts64[line] : layout.starts32[line];
    };
    const char* name = layout.format == Layout::Rows ? "row" : "column";
    if (pointer(0) != layout.base) {
        throw failure(Status::BadIndex, "the first %s pointer is %td, not the base %d", name, pointer(0),
                      layout.base);
    }
    if (const Index i = find_wrong(layout.lines(), [&](Index k) { return pointer(k + 1) < pointer(k); });
        i >= 0) {
        throw failure(Status::BadIndex, "the pointers fall from %td to %td at %s %td", pointer(i),
                      pointer(i + 1), name, i + layout.base);
    }
    return layout.start(layout.lines());
}

Assembly::Assembly(const Layout& layout, Index count, Array<Index>& starts, Array<Column>& columns)
    : count_(count), base_(layout.base)
{
    if (layout.format == Layout::Rows && copy_if_clean(layout, starts, columns)) {
        return;
    }
    if (layout.format != Layout::Rows) {
        check_indices("row", layout.row_index, count, layout.rows, base_);
    }
    Array<std::int32_t> expanded;
    if (layout.format == Layout::Columns) {
        expanded = Array<std::int32_t>(count);
        for_rows(layout.cols, count, [&](Index j) {
            std::fill(expanded.data() + layout.start(j), expanded.data() + layout.start(j + 1), j + base_);
        });
    } else {
        check_indices("column", layout.col_index, count, layout.cols, base_);
    }
    group_by_rows(layout);
    merge(layout.rows, layout.format == Layout::Columns ? expanded.data() : layout.col_index, starts,
          columns);
}

bool Assembly::copy_if_clean(const Layout& layout, Array<Index>& starts, Array<Column>& columns) const
{
    starts = Array<Index>(layout.rows + 1);
    columns = Array<Column>(count_);
    starts[0] = 0;
    std::atomic<bool> is_clean{true};
    Blocks(layout.rows, count_).each(1, [&, base = base_](Index /*block*/, Span own) {
        const std::int32_t* const given = layout.col_index;
        Column* const copy = columns.data();
        bool rises = true;
        for (Index i = own.first, k = layout.start(i); i < own.end && rises; ++i) {
            const Index end = starts[i + 1] = layout.start(i + 1);
            Index last = -1;
            for (; k < end; ++k) {
                const Index j = Index{given[k]} - base;
                rises &= j > last;
                copy[k] = static_cast<Column>(last = j);
            }
            rises &= last < layout.cols;
        }
        if (!rises) {
            is_clean = false;
        }
    });
    return is_clean;
}

void Assembly::group_by_rows(const Layout& layout)
{
    sources_ = Array<Index>(count_);
    source_starts_ = Array<Index>(layout.rows + 1, 0);
    if (layout.format == Layout::Rows) {
        for_rows(layout.rows, count_, [&](Index i) {
            source_starts_[i + 1] = layout.start(i + 1);
            for (Index k = layout.start(i); k < source_starts_[i + 1]; ++k) {
                sources_[k] = k;
            }
        });
        return;
    }
    for (Index k = 0; k < count_; ++k) {
        ++source_starts_[layout.row_index[k] - base_ + 1];
    }
    add_up_lengths(source_starts_);
    Array<Index> next = source_starts_.copy();
    for (Index k = 0; k < count_; ++k) {
        sources_[next[layout.row_index[k] - base_]++] = k;
    }
}

void Assembly::merge(Index rows, const std::int32_t* col_index, Array<Index>& starts, Array<Column>& columns)
{
    starts = Array<Index>(rows + 1);
    for_rows(rows, 8 * count_, [&](Index i) {
        Index* const first = sources_.data() + source_starts_[i];
        Index* const end = sources_.data() + source_starts_[i + 1];
        // Duplicates are added in the caller's order.
        std::sort(first, end,
                  [&](Index a, Index b) { return std::pair(col_index[a], a) < std::pair(col_index[b], b); });
        Index distinct = 0;
        std::int32_t last = -1;
        for (Index* source = first; source != end; ++source) {
            if (std::exchange(last, col_index[*source]) == col_index[*source]) {
                *source = ~*source;
            } else {
                ++distinct;
            }
        }
        starts[i + 1] = distinct;
    });
    const Index entries = add_up_lengths(starts);
    if (columns.size() < entries) {
        columns = Array<Column>(entries);
    }
    columns.truncate(entries);
    for_rows(rows, count_, [&](Index i) {
        for (Index k = source_starts_[i], to = starts[i]; k < source_starts_[i + 1]; ++k) {
            if (sources_[k] >= 0) {
                columns[to++] = col_index[sources_[k]] - base_;
            }
        }
    });
}

template <class T>
Array<T> Assembly::gather(const Csr<T>& A, const T* values) const
{
    Array<T> gathered(A.nonzeros());
    if (!source_starts_.empty()) {
        for_rows(A.rows, count_, [&](Index i) {
            for (Index k = source_starts_[i], to = A.starts[i]; k < source_starts_[i + 1]; ++k) {
                if (sources_[k] >= 0) {
                    gathered[to++] = values[sources_[k]];
                } else {
                    gathered[to - 1] += values[~sources_[k]];
                }
            }
        });
    }
    T* const to = gathered.data();
    const T* const from = source_starts_.empty() ? values : to;
    if (const Index k = find_wrong(gathered.size(), [=](Index i) { return !is_finite(to[i] = from[i]); });
        k >= 0) {
        const Index row = std::upper_bound(A.starts.begin(), A.starts.end(), k) - A.starts.begin() - 1;
        throw failure(Status::NotFinite, "the entry in row %td and column %td is NaN or Inf", row + base_,
                      Index{A.columns[k]} + base_);
    }
    return gathered;
}

template Array<float> Assembly::gather(const Csr<float>&, const float*) const;
template Array<double> Assembly::gather(const Csr<double>&, const double*) const;
template Array<ComplexFloat> Assembly::gather(const Csr<ComplexFloat>&, const ComplexFloat*) const;
template Array<ComplexDouble> Assembly::gather(const Csr<ComplexDouble>&, const ComplexDouble*) const;

} // namespace morse::sparse
