// The secular equation on threads, and the basis that its vectors update.
#include "spectral/merge.hpp"

#include <array>
#include <atomic>

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/family.hpp"
#include "runtime/threads.hpp"

namespace morse::spectral {
namespace {

template <class R>
const kernels::SecularKernels<R>& secular_kernels()
{
    return kernels::family<kernels::SecularKernels<R>>();
}

/// Calls body(first, count) for ranges of items that each take so many nanoseconds.
template <class Body>
void share_out(Index items, double time, const Body& body)
{
    const int threads = runtime::threads_for(static_cast<double>(items) * time);
    const Index pieces = threads == 1 ? 1 : 4 * threads;
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(items, 8, pieces, piece);
        body(first, count);
    });
}

/// The kept columns in the order top, both, bottom, so that each half of the rows meets one run of them.
template <class R>
struct Grouped {
    Index top;     ///< Columns that reach the top rows; they come first.
    Index bottom;  ///< Those that reach the bottom rows; they come last.
    Index* column; ///< Of the basis.
    Secular<R> equation;
};

/// `column` has room for k numbers, and `reals` for 2 k.
template <class R>
Grouped<R> group(const Basis<R>& basis, const Secular<R>& equation, const Index* kept, Index* column,
                 R* reals)
{
    const Index k = equation.k;
    Index counts[4] = {};
    for (Index j = 0; j < k; ++j) {
        ++counts[static_cast<int>(basis.support[kept[j]])];
    }
    Index next[4] = {0, 0, counts[1] + counts[3], counts[1]};
    Grouped<R> grouped{counts[1] + counts[3], counts[2] + counts[3], column, equation};
    grouped.equation.d = reals;
    grouped.equation.z = reals + k;
    for (Index j = 0; j < k; ++j) {
        const Index place = next[static_cast<int>(basis.support[kept[j]])]++;
        column[place] = kept[j];
        reals[place] = equation.d[j];
        reals[k + place] = equation.z[j];
    }
    return grouped;
}

Index padded(Index rows)
{
    return round_up(rows, 16);
}

/// Rows that are updated together: from number `first` on, so many of the top half and then of the bottom.
struct Slab {
    Index first;
    Index top;
    Index bottom;
};

constexpr Index most_slabs = 4;
using Slabs = std::array<Slab, most_slabs>;

/// 1, 2 or 4 of them. Each needs a copy of its own rows only, but forms the secular vectors again.
Slabs slabs_of(Index top, Index bottom, Index count)
{
    if (count == 1) {
        return {Slab{0, top, bottom}};
    }
    const Index upper = count == 2 ? 0 : top / 2;
    const Index lower = count == 2 ? 0 : bottom / 2;
    return {Slab{0, upper, 0}, {upper, top - upper, 0}, {top, 0, lower}, {top + lower, 0, bottom - lower}};
}

/// For so many columns that reach the top rows, and the bottom ones.
Index copy_size(const Slabs& slabs, Index top_cols, Index bottom_cols)
{
    Index size = 0;
    for (const Slab& slab : slabs) {
        size = std::max(size, padded(slab.top) * top_cols + padded(slab.bottom) * bottom_cols);
    }
    return size;
}

/// The most secular vectors that are formed at once.
Index widest_panel(Index k)
{
    return round_up(std::max(std::clamp<Index>(k / 2, 96, 192), k / 8), 8);
}

/// The memory of a merge of equal halves. The larger it is, the more slabs it takes.
Index usual_size(Index order)
{
    const Index tile = settings().tile_size;
    const Index slabs =
        order < (tile != 0 ? 2 * tile : 700) ? 1 : (order < (tile != 0 ? 6 * tile : 2100) ? 2 : 4);
    const Index half = order / 2 + 1;
    return copy_size(slabs_of(half, half, slabs), half, half) +
           padded(order) * std::min(round_up(order, 8), widest_panel(order));
}

/// Copies what the kept columns have in the first `top_rows` of these rows, and in the others.
template <class R>
std::pair<Matrix<R>, Matrix<R>> copy_kept(const Grouped<R>& grouped, const Matrix<R>& rows, Index top_rows,
                                          R* memory)
{
    const Index bottom_rows = rows.rows - top_rows;
    const Matrix<R> top = column_major(memory, top_rows, grouped.top, padded(top_rows));
    const Matrix<R> bottom =
        column_major(&top(0, top.cols), bottom_rows, grouped.bottom, padded(bottom_rows));
    const Index first_bottom = grouped.equation.k - bottom.cols;
    share_out(grouped.equation.k, 0.05 * static_cast<double>(rows.rows), [&](Index from, Index some) {
        for (Index j = from; j < from + some; ++j) {
            if (j < top.cols) {
                std::copy_n(&rows(0, grouped.column[j]), top.rows, &top(0, j));
            }
            if (j >= first_bottom) {
                std::copy_n(&rows(top.rows, grouped.column[j]), bottom.rows, &bottom(0, j - first_bottom));
            }
        }
    });
    return {top, bottom};
}

} // namespace

template <class R>
Index MergeRoom<R>::size_for(Index order)
{
    // QR iteration solves smaller problems.
    return order > 24 || settings().tile_size != 0 ? usual_size(order) : 0;
}

template <class R>
bool find_roots(const Secular<R>& equation)
{
    if (equation.k == 1) {
        equation.origin[0] = equation.d[0];
        equation.offset[0] = equation.rho * equation.z[0] * equation.z[0];
        return true;
    }
    std::atomic<bool> has_converged = true;
    share_out(equation.k, 0.7 * static_cast<double>(equation.k), [&](Index first, Index count) {
        if (!secular_kernels<R>().find_roots(equation, first, count)) {
            has_converged.store(false, std::memory_order_relaxed);
        }
    });
    return has_converged;
}

template <class R>
void fit_weights(const Secular<R>& equation)
{
    share_out(equation.k, 0.1 * static_cast<double>(equation.k),
              [&](Index first, Index count) { secular_kernels<R>().fit_weights(equation, first, count); });
}

template <class R>
void secular_vectors(const Secular<R>& equation, Index first, const Matrix<R>& S, bool left)
{
    share_out(S.cols, 0.15 * static_cast<double>(equation.k), [&](Index j, Index count) {
        secular_kernels<R>().vectors(equation, first + j, S.col_range(j, count), left);
    });
}

template <class R>
void Basis<R>::rotate(Index i, Index j, R c, R s) const
{
    const auto both = static_cast<Support>(static_cast<int>(support[i]) | static_cast<int>(support[j]));
    const Index first = both == Support::Bottom ? top_rows : 0;
    const Index count = (both == Support::Top ? top_rows : Q.rows) - first;
    blas::rot(Q.col(i).segment(first, count), Q.col(j).segment(first, count), c, s);
    support[i] = support[j] = both;
}

template <class R>
bool update_basis(const Basis<R>& basis, const Secular<R>& equation, const Index* kept, const bool* is_kept,
                  Index first, Index count, bool left)
{
    const Matrix<R>& Q = basis.Q;
    const Index k = equation.k;
    const Scratch<Index> columns(k);
    const Scratch<R> reals(2 * k);
    if (!columns || !reals) {
        return false;
    }
    const Grouped<R> grouped = group(basis, equation, kept, columns.data(), reals.data());
    const Index panel = round_up(ceil_div(count, ceil_div(std::max<Index>(count, 1), widest_panel(k))), 8);
    const Index most = std::max(basis.room.size, usual_size(Q.cols));
    Slabs slabs{};
    Index size = most + 1;
    for (Index pieces = 1; size > most && pieces <= most_slabs; pieces *= 2) {
        slabs = slabs_of(basis.top_rows, Q.rows - basis.top_rows, pieces);
        size = padded(k) * panel + copy_size(slabs, grouped.top, grouped.bottom);
    }
    const Scratch<R> own(size > basis.room.size ? size : 0);
    R* const memory = size > basis.room.size ? own.data() : basis.room.data;
    if (!own) {
        return false;
    }
    for (const Slab& slab : slabs) {
        const Matrix<R> rows = Q.row_range(slab.first, slab.top + slab.bottom);
        if (rows.empty()) {
            continue;
        }
        const auto [top, bottom] = copy_kept(grouped, rows, slab.top, memory + padded(k) * panel);
        for_each_displaced(
            is_kept, k, [&](Index from, Index to) { std::copy_n(&rows(0, from), rows.rows, &rows(0, to)); });
        for (Index j = first; j < first + count; j += panel) {
            const Matrix<R> S = column_major(memory, k, std::min(panel, first + count - j), padded(k));
            secular_vectors(grouped.equation, j, S, left);
            blas::gemm(R(1), top, S.row_range(0, top.cols), R(0), rows.block(0, j, top.rows, S.cols));
            blas::gemm(R(1), bottom, S.row_range(k - bottom.cols, bottom.cols), R(0),
                       rows.block(top.rows, j, bottom.rows, S.cols));
        }
    }
    return true;
}

template struct MergeRoom<float>;
template struct MergeRoom<double>;
template struct Basis<float>;
template struct Basis<double>;
template decltype(find_roots<float>) find_roots<float>;
template decltype(find_roots<double>) find_roots<double>;
template decltype(fit_weights<float>) fit_weights<float>;
template decltype(fit_weights<double>) fit_weights<double>;
template decltype(secular_vectors<float>) secular_vectors<float>;
template decltype(secular_vectors<double>) secular_vectors<double>;
template decltype(update_basis<float>) update_basis<float>;
template decltype(update_basis<double>) update_basis<double>;

} // namespace morse::spectral
