// Cuppen's divide and conquer, with the vectors of Gu and Eisenstat. Columns stay where they are made, and a
// list gives their order until the end.
#include <atomic>
#include <numeric>

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "runtime/threads.hpp"
#include "spectral/merge.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::spectral {
namespace {

using runtime::Range;

Index leaf_order()
{
    constexpr Index usual = 24;
    return settings().tile_size != 0 ? std::clamp<Index>(settings().tile_size, 2, usual) : usual;
}

/// Sorts a list of columns that is short or nearly in order.
template <class R>
void sort_by_insertion(Index* list, Index count, const R* d)
{
    for (Index i = 1; i < count; ++i) {
        const Index column = list[i];
        Index place = i;
        for (; place > 0 && d[list[place - 1]] > d[column]; --place) {
            list[place] = list[place - 1];
        }
        list[place] = column;
    }
}

/// Merges two sorted lists of columns. The comparisons cannot be predicted, so none is a branch.
template <class R>
void merge_lists(const Index* a, const Index* a_end, const Index* b, const Index* b_end, const R* d,
                 Index* merged)
{
    while (a != a_end && b != b_end) {
        const Index takes_b = d[*b] < d[*a] ? 1 : 0;
        *merged++ = *a + ((*b - *a) & -takes_b);
        b += takes_b;
        a += 1 - takes_b;
    }
    std::copy(b, b_end, std::copy(a, a_end, merged));
}

/// The eigenproblem of diag(d) + rho z z^T, which joins two solved halves.
template <class R>
class Merge {
public:
    static Index bytes_for(Index n) { return n * Index{3 * sizeof(Index) + 5 * sizeof(R) + 2}; }

    /// `order` lists each half's columns by rising eigenvalue, and `link` is the element that was torn out.
    Merge(const Matrix<R>& Q, Index top, R* d, R link, Index* order, std::byte* memory, MergeRoom<R> room)
        : n_(Q.rows), d_(d), order_(order), rho_(2 * std::abs(link)),
          sorted_(reinterpret_cast<Index*>(memory)), kept_(sorted_ + n_), deflated_(kept_ + n_),
          z_(reinterpret_cast<R*>(deflated_ + n_)), basis_{Q, top, reinterpret_cast<Support*>(z_ + 5 * n_),
                                                           room},
          is_kept_(reinterpret_cast<bool*>(basis_.support + n_))
    {
        const R half = std::sqrt(R(0.5));
        for (Index j = 0; j < top; ++j) {
            z_[j] = half * Q(top - 1, j);
            basis_.support[j] = Support::Top;
        }
        for (Index j = top; j < n_; ++j) {
            z_[j] = std::copysign(half, link) * Q(top, j);
            basis_.support[j] = Support::Bottom;
            order[j] += top;
        }
        merge_lists(order, order + top, order + top, order + n_, d, sorted_);
    }

    /// Updates d and the order, and the vectors of the `wanted` places in it. Returns false on any failure.
    bool solve(Range wanted)
    {
        const R size = std::max({std::abs(d_[sorted_[0]]), std::abs(d_[sorted_[n_ - 1]]), rho_});
        const Index k = deflate(2 * std::numeric_limits<R>::epsilon() * size);
        const ExactScale scale(size, 0);
        R* const poles = z_ + n_;
        const Secular<R> equation{Poles::Plain,  k, poles, poles + n_, scale.apply(rho_), poles + 2 * n_,
                                  poles + 3 * n_};
        for (Index j = 0; j < k; ++j) {
            poles[j] = scale.apply(d_[kept_[j]]);
            equation.z[j] = z_[kept_[j]];
        }
        if (k > 0 && !find_roots(equation)) {
            return false;
        }
        list_columns(equation, scale);
        Range roots{k, 0};
        for (Index place = wanted.first; place < wanted.first + wanted.count; ++place) {
            if (order_[place] < k) {
                roots = {std::min(roots.first, order_[place]), roots.count + 1};
            }
        }
        fit_weights(equation);
        return k == 0 || update_basis(basis_, equation, kept_, is_kept_, roots.first, roots.count);
    }

private:
    /// Sets aside each column whose z is negligible, or becomes so by a rotation with a near neighbour.
    /// Returns the number of the others.
    Index deflate(R tolerance)
    {
        Index k = 0;
        Index gone = 0;
        for (Index place = 0; place < n_; ++place) {
            const Index j = sorted_[place];
            is_kept_[j] = rho_ * std::abs(z_[j]) > tolerance;
            if (!is_kept_[j]) {
                deflated_[gone++] = j;
                continue;
            }
            if (k > 0 && absorbs(j, kept_[k - 1], tolerance)) {
                deflated_[gone++] = kept_[--k];
                is_kept_[kept_[k]] = false;
            }
            kept_[k++] = j;
        }
        sort_by_insertion(deflated_, gone, d_);
        return k;
    }

    /// Rotates all of z(i) into z(j), if the element that this puts beside the diagonal is negligible.
    bool absorbs(Index j, Index i, R tolerance)
    {
        const double zi = z_[i];
        const double zj = z_[j];
        const double squares = zi * zi + zj * zj;
        const double gap = static_cast<double>(d_[j]) - d_[i];
        if (std::abs(gap * zi * zj) > tolerance * squares) {
            return false;
        }
        const double length = std::sqrt(squares);
        basis_.rotate(i, j, static_cast<R>(zj / length), static_cast<R>(-zi / length));
        z_[j] = static_cast<R>(length);
        const double change = gap * (zi * zi / squares);
        d_[i] = static_cast<R>(d_[i] + change);
        d_[j] = static_cast<R>(d_[j] - change);
        return true;
    }

    /// Moves the eigenvalues as update_basis() will move their columns.
    void list_columns(const Secular<R>& equation, const ExactScale& scale)
    {
        const Index k = equation.k;
        Index* const moved = sorted_;
        for_each_displaced(is_kept_, k, [&](Index from, Index to) {
            d_[to] = d_[from];
            moved[from] = to;
        });
        std::transform(deflated_, deflated_ + n_ - k, deflated_,
                       [&](Index j) { return j < k ? moved[j] : j; });
        for (Index i = 0; i < k; ++i) {
            d_[i] = scale.undo(root(equation, i));
            sorted_[i] = i;
        }
        merge_lists(sorted_, sorted_ + k, deflated_, deflated_ + n_ - k, d_, order_);
    }

    Index n_;
    R* d_;
    Index* order_;
    R rho_;
    Index* sorted_;
    Index* kept_;
    Index* deflated_;
    R* z_;
    Basis<R> basis_;
    bool* is_kept_;
};

/// One unreduced block, halved until QR suits its parts.
template <class R>
class Tree {
public:
    /// The block starts at row `first_row` of these columns. Only the vectors of the `wanted` places are
    /// made.
    Tree(const Tridiagonal<R>& A, const Matrix<R>& columns, Index first_row, Index* order, Range wanted,
         MergeRoom<R> room)
        : A_(A), columns_(columns), first_row_(first_row), order_(order), wanted_(wanted), room_(room)
    {
        while (A.n > leaf_order() << depth_) {
            ++depth_;
        }
    }

    /// Threads take whole subtrees, and then share each of the merges above those.
    bool solve() const
    {
        if (depth_ == 0) {
            return solve(0, 0);
        }
        const ExactScale scale = A_.scale_to(0);
        for (Index leaf = 1; leaf < Index{1} << depth_; ++leaf) {
            const Index i = node(depth_, leaf).first;
            A_.d[i - 1] -= std::abs(A_.e[i - 1]);
            A_.d[i] -= std::abs(A_.e[i - 1]);
        }
        const auto n = static_cast<double>(A_.n);
        const int threads = runtime::threads_for(n * (250 + n));
        int level = 0;
        while (level < depth_ && 1 << level < threads) {
            ++level;
        }
        std::atomic<bool> is_solved = true;
        runtime::parallel_for(Index{1} << level, threads, [&](Index i) {
            if (!solve(level, i)) {
                is_solved = false;
            }
        });
        while (--level >= 0) {
            for (Index i = 0; i < Index{1} << level; ++i) {
                is_solved = is_solved && merge(level, i);
            }
        }
        std::transform(A_.d, A_.d + A_.n, A_.d, [&](R x) { return scale.undo(x); });
        return is_solved;
    }

private:
    Range node(int level, Index i) const
    {
        const Index first = (A_.n * i) >> level;
        return {first, ((A_.n * (i + 1)) >> level) - first};
    }

    Matrix<R> square(Range rows) const
    {
        return columns_.block(first_row_ + rows.first, rows.first, rows.count, rows.count);
    }

    bool solve(int level, Index i) const
    {
        if (level < depth_) {
            return solve(level + 1, 2 * i) && solve(level + 1, 2 * i + 1) && merge(level, i);
        }
        const Range rows = node(level, i);
        for (Index j = rows.first; j < rows.first + rows.count; ++j) {
            std::fill_n(&columns_(0, j), columns_.rows, R(0));
            columns_(first_row_ + j, j) = 1;
            order_[j] = j - rows.first;
        }
        const Index info = rows.count > 1 ? qr_iteration(A_.block(rows.first, rows.count), square(rows)) : 0;
        sort_by_insertion(order_ + rows.first, rows.count, A_.d + rows.first);
        return info == 0;
    }

    bool merge(int level, Index i) const
    {
        const Range rows = node(level, i);
        const Index top = node(level + 1, 2 * i).count;
        const Scratch<std::byte> memory(Merge<R>::bytes_for(rows.count));
        return memory &&
               Merge<R>(square(rows), top, A_.d + rows.first, A_.e[rows.first + top - 1], order_ + rows.first,
                        memory.data(), room_.part(rows.first, rows.count, A_.n))
                   .solve(level == 0 ? wanted_ : Range{0, rows.count});
    }

    Tridiagonal<R> A_;
    Matrix<R> columns_;
    Index first_row_;
    Index* order_;
    Range wanted_;
    MergeRoom<R> room_;
    int depth_ = 0;
};

/// Sorts d, and lists the columns of Q in that order. Returns false, with A as it was, on any failure.
template <class R>
bool divide_and_conquer(const Tridiagonal<R>& A, const Matrix<R>& Q, Range wanted, Index* order,
                        MergeRoom<R> room)
{
    const Index n = A.n;
    const Index links = std::max<Index>(n - 1, 0);
    const Scratch<R> saved(2 * n);
    if (!saved) {
        return false;
    }
    std::copy_n(A.e, links, std::copy_n(A.d, n, saved.data()));
    Index blocks = 0;
    for (Index first = 0, count = 0; first < n; first += count, ++blocks) {
        count = A.split(first);
        if (!Tree<R>(A.block(first, count), Q.col_range(first, count), first, order + first,
                     count == n ? wanted : Range{0, count}, room)
                 .solve()) {
            std::copy_n(saved.data(), n, A.d);
            std::copy_n(saved.data() + n, links, A.e);
            return false;
        }
    }
    if (blocks > 1) {
        std::iota(order, order + n, 0);
        std::sort(order, order + n,
                  [&](Index i, Index j) { return A.d[i] < A.d[j] || (A.d[i] == A.d[j] && i < j); });
    }
    std::copy_n(A.d, n, saved.data());
    std::transform(order, order + n, A.d, [&](Index j) { return saved.data()[j]; });
    return true;
}

/// Column j becomes what column order[j] was. `starts` has room for a number for each column.
template <class R>
void permute_columns(const Matrix<R>& Q, const Index* order, Index* starts)
{
    constexpr Index most_rows = 1024;
    std::fill_n(starts, Q.cols, 1);
    for (Index j = 0; j < Q.cols; ++j) {
        for (Index i = order[j]; starts[j] != 0 && i != j; i = order[i]) {
            starts[i] = 0;
        }
    }
    const int threads = runtime::threads_for(2 * blas::pass_time(Q));
    const Index pieces = round_up(ceil_div(Q.rows, most_rows - 16), threads);
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(Q.rows, 16, pieces, piece);
        StackBuffer<R, most_rows> held;
        for (Index j = 0; j < Q.cols; ++j) {
            if (starts[j] != 0 && order[j] != j) {
                std::copy_n(&Q(first, j), count, held.data());
                Index to = j;
                for (; order[to] != j; to = order[to]) {
                    std::copy_n(&Q(first, order[to]), count, &Q(first, to));
                }
                std::copy_n(held.data(), count, &Q(first, to));
            }
        }
    });
}

/// Calls body(j) for each column, on the threads that copying them repays.
template <class T, class Body>
void for_each_column(const Matrix<T>& Z, const Body& body)
{
    runtime::parallel_for(ceil_div(Z.cols, 16), runtime::threads_for(2 * blas::pass_time(Z)),
                          [&](Index piece) {
                              for (Index j = 16 * piece; j < std::min(Z.cols, 16 * piece + 16); ++j) {
                                  body(j);
                              }
                          });
}

/// The fallback, which needs no memory.
template <class R>
Index iterate_from_identity(const Tridiagonal<R>& A, const Matrix<R>& Q)
{
    blas::set_band(R(0), R(1), whole(Q));
    return steqr(A, Q);
}

} // namespace

/// The real vectors are found in the first halves of complex columns, and then spread out.
template <class T>
Index stedc(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z, MergeRoom<Real<T>> room)
{
    using R = Real<T>;
    const Matrix<R> Q = column_major(reinterpret_cast<R*>(Z.data), A.n, A.n, parts<T> * Z.col_stride);
    const Scratch<Index> order(2 * A.n);
    Index info = 0;
    if (order && divide_and_conquer(A, Q, {0, A.n}, order.data(), room)) {
        permute_columns(Q, order.data(), order.data() + A.n);
    } else {
        info = iterate_from_identity(A, Q);
    }
    if constexpr (is_complex<T>) {
        for_each_column(Z, [&](Index j) {
            R* const column = &Q(0, j);
            for (Index i = A.n - 1; i >= 0; --i) {
                column[2 * i] = column[i];
                column[2 * i + 1] = 0;
            }
        });
    }
    return info;
}

template <class T>
Index stedc_part(const Tridiagonal<Real<T>>& A, const Matrix<Real<T>>& Q, Index first, const Matrix<T>& Z,
                 MergeRoom<Real<T>> room)
{
    const Scratch<Index> order(A.n);
    const bool is_listed = order && divide_and_conquer(A, Q, {first, Z.cols}, order.data(), room);
    const Index info = is_listed ? 0 : iterate_from_identity(A, Q);
    for_each_column(Z, [&](Index j) {
        std::copy_n(&Q(0, is_listed ? order.data()[first + j] : first + j), Q.rows, &Z(0, j));
    });
    return info;
}

template <class T>
Index stedc_onto(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z)
{
    using R = Real<T>;
    const Index n = A.n;
    if (n <= leaf_order()) {
        return steqr(A, Z);
    }
    const Matrix<R> reals =
        column_major(reinterpret_cast<R*>(Z.data), parts<T> * n, n, parts<T> * Z.col_stride);
    const Index height = round_up(ceil_div(reals.rows, 4), 48);
    const Index ld = round_up(n, 16);
    const Scratch<R> memory((ld + height) * n);
    if (!memory) {
        return steqr(A, Z);
    }
    const Matrix<R> Q = column_major(memory.data(), n, n, ld);
    const Index info = stedc(A, Q);
    for (Index i = 0; i < reals.rows; i += height) {
        const Matrix<R> rows = reals.row_range(i, std::min(height, reals.rows - i));
        const Matrix<R> copy = column_major(&Q(0, n), rows.rows, n, height);
        blas::omatcopy(R(1), rows, copy);
        blas::gemm(R(1), copy, Q, R(0), rows);
    }
    return info;
}

MORSE_FOR_ALL_SCALARS(stedc);
MORSE_FOR_ALL_SCALARS(stedc_part);
MORSE_FOR_ALL_SCALARS(stedc_onto);

} // namespace morse::spectral
