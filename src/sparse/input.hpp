// From the caller's arrays, in any order and with duplicates, to clean compressed rows.
#pragma once

#include "sparse/csr.hpp"

namespace morse::sparse {

/// The caller's description of where the entries are. Its indices have not been checked.
struct Layout {
    enum Format : unsigned char { Rows, Columns, Coordinates };

    Format format;
    Index rows;
    Index cols;
    int base;
    const std::int32_t* starts32 = nullptr; ///< A compressed format has one of these two.
    const std::int64_t* starts64 = nullptr;
    const std::int32_t* row_index = nullptr;
    const std::int32_t* col_index = nullptr;
    Index count = 0; ///< Of coordinates.

    Index lines() const { return format == Rows ? rows : cols; }
    Index start(Index line) const { return (starts64 != nullptr ? starts64[line] : starts32[line]) - base; }
};

/// The number of entries. Throws if the pointers of a compressed format are wrong.
Index count_entries(const Layout& layout);

/// Remembers which of the caller's values make each entry.
class Assembly {
public:
    /// Gives the clean pattern. `count` is from count_entries(). Throws if an index is out of range.
    Assembly(const Layout& layout, Index count, Array<Index>& starts, Array<Column>& columns);

    Index count() const { return count_; }

    /// The values for A's pattern. Throws if one is not finite.
    template <class T>
    Array<T> gather(const Csr<T>& A, const T* values) const;

private:
    bool copy_if_clean(const Layout& layout, Array<Index>& starts, Array<Column>& columns) const;
    void group_by_rows(const Layout& layout);
    void merge(Index rows, const std::int32_t* col_index, Array<Index>& starts, Array<Column>& columns);

    Index count_;
    int base_;
    /// Positions in the caller's arrays, by row and column. Those of duplicates are complemented.
    /// Both are empty if the input was clean.
    Array<Index> sources_;
    Array<Index> source_starts_;
};

} // namespace morse::sparse
