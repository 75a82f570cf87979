// Gu and Eisenstat's divide and conquer.
#include "spectral/singular/bidiagonal_svd.hpp"

#include <numeric>
#include <utility>

#include "blas/level1.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "runtime/threads.hpp"
#include "spectral/merge.hpp"

namespace morse::spectral {
namespace {

/// Up to here LAPACK uses QR iteration too, so the signs of the vectors are mostly its own.
constexpr Index largest_undivided = 25;
constexpr Index largest_leaf = 8;

/// The rows [first, first + n) of B. Unless they end it, they have a further column.
struct Node {
    Index first;
    Index n;
    bool is_wide;

    Index middle() const { return first + n / 2; }
    Index cols() const { return is_wide ? n + 1 : n; }
    Node top() const { return {first, n / 2, true}; }
    Node bottom() const { return {middle() + 1, n - n / 2 - 1, is_wide}; }

    /// Number i of its descendants, so many levels down.
    Node descendant(Index levels, Index i) const
    {
        if (levels == 0) {
            return *this;
        }
        return (((i >> (levels - 1)) & 1) != 0 ? bottom() : top()).descendant(levels - 1, i);
    }
};

/// A matrix that follows the vectors of one side through the tree.
template <class R>
struct Follower {
    enum class Kind : unsigned char {
        Vectors,
        Given,
        Edges, ///< The first and the last row of each node's right vectors, which is all that a merge reads.
    };

    Matrix<R> Q;
    Kind kind;
    bool is_left;

    Matrix<R> part(const Node& node) const
    {
        const Index cols = is_left ? node.n : node.cols();
        return kind == Kind::Vectors && Q.rows > 0 ? Q.block(node.first, node.first, cols, cols)
                                                   : Q.col_range(Q.rows > 0 ? node.first : 0, cols);
    }
};

template <class R>
void set_to_identity(const Matrix<R>& Q)
{
    if (Q.rows > 4) {
        blas::set_band(R(0), R(1), whole(Q));
        return;
    }
    for (Index j = 0; j < Q.rows; ++j) {
        for (Index i = 0; i < Q.rows; ++i) {
            Q(i, j) = i == j ? 1 : 0;
        }
    }
}

/// Each node leaves its values in d, in no order, and that order in `rising`.
template <class R>
class Tree {
public:
    using Kind = typename Follower<R>::Kind;

    Tree(Index n, const Side<R>& U, const Side<R>& V, MergeRoom<R> room)
        : n_(n), room_(room), reals_(8 * n), indices_(3 * n), supports_(3 * n),
          flags_(n), followers_{{U.Q, U.is_given ? Kind::Given : Kind::Vectors, true},
                                {V.Q, V.is_given ? Kind::Given : Kind::Vectors, false},
                                {column_major(reals_.data(), V.Q.rows == 0 || V.is_given ? 2 : 0, n, 2),
                                 Kind::Edges, false}}
    {
    }

    /// Puts the values in `values`, which may be B's own. Returns false, with only the sides spoilt, if
    /// memory is refused or an iteration fails.
    bool solve(const Bidiagonal<R>& B, R* values)
    {
        if (!reals_ || !indices_ || !supports_ || !flags_) {
            return false;
        }
        R largest = std::numeric_limits<R>::min();
        for (Index i = 0; i < n_; ++i) {
            largest = std::max({largest, std::abs(B.d[i]), i + 1 < n_ ? std::abs(B.e[i]) : 0});
        }
        const R unit = std::ldexp(R(1), std::ilogb(largest));
        // What lies far below the rounding errors would only bring slow subnormal numbers.
        const auto scaled = [&](R x) { return std::abs(x / unit) > epsilon * epsilon ? x / unit : 0; };
        for (Index i = 0; i < n_; ++i) {
            d()[i] = scaled(B.d[i]);
            e()[i] = i + 1 < n_ ? scaled(B.e[i]) : 0;
        }
        for (const Follower<R>& follower : followers_) {
            if (follower.kind == Kind::Vectors) {
                set_to_identity(follower.Q);
            }
        }
        if (!solve_on_threads()) {
            return false;
        }
        for (Index i = 0; i < n_; ++i) {
            values[i] = unit * d()[rising()[n_ - 1 - i]];
        }
        runtime::parallel_for(2, runtime::threads_for(blas::pass_time(followers_[0].Q)), [&](Index side) {
            sort_columns(followers_[side].Q, indices_.data() + (1 + side) * n_);
        });
        return true;
    }

private:
    static constexpr R epsilon = std::numeric_limits<R>::epsilon();

    R* d() const { return reals_.data() + 2 * n_; }
    R* e() const { return reals_.data() + 3 * n_; }
    Index* rising() const { return indices_.data(); }

    /// Threads take whole subtrees, and then share each of the merges above those.
    bool solve_on_threads() const
    {
        const Node root{0, n_, false};
        const int threads = runtime::threads_for(static_cast<double>(n_ * n_) * 4);
        Index levels = 0;
        while ((Index{1} << levels) < threads && (n_ >> levels) > 8 * largest_leaf) {
            ++levels;
        }
        bool* const succeeded = flags_.data();
        for (Index level = levels; level >= 0; --level) {
            const Index count = Index{1} << level;
            runtime::parallel_for(count, level == levels || 2 * count > threads ? threads : 1, [&](Index i) {
                const Node node = root.descendant(level, i);
                succeeded[node.first] = level == levels ? solve_node(node) : merge(node);
            });
            for (Index i = 0; i < count; ++i) {
                if (!succeeded[root.descendant(level, i).first]) {
                    return false;
                }
            }
        }
        return true;
    }

    bool solve_node(const Node& node) const
    {
        if (node.n <= (settings().tile_size != 0 ? 4 : largest_leaf)) {
            return solve_leaf(node);
        }
        return solve_node(node.top()) && solve_node(node.bottom()) && merge(node);
    }

    /// Rotations of columns make a wide leaf square and lower bidiagonal. Then the transpose is solved.
    bool solve_leaf(const Node& node) const
    {
        R* const on = d() + node.first;
        R* const beside = e() + node.first;
        const Matrix<R> V = followers_[1].part(node);
        const Matrix<R> edges = followers_[2].part(node);
        if (edges.rows > 0) {
            std::fill_n(edges.data, 2 * edges.cols, R(0));
            edges(0, 0) = edges(1, edges.cols - 1) = 1;
        }
        for (Index i = 0; node.is_wide && i < node.n; ++i) {
            const Givens turn(on[i], beside[i]);
            on[i] = static_cast<R>(turn.r);
            if (i + 1 < node.n) {
                beside[i] = static_cast<R>(turn.s * on[i + 1]);
                on[i + 1] = static_cast<R>(turn.c * on[i + 1]);
            }
            blas::rot(V.col(i), V.col(i + 1), static_cast<R>(turn.c), static_cast<R>(turn.s));
            blas::rot(edges.col(i), edges.col(i + 1), static_cast<R>(turn.c), static_cast<R>(turn.s));
        }
        for (Index i = 0; i < node.n; ++i) {
            rising()[node.first + i] = node.n - 1 - i;
        }
        return iterate_qr<R>(
                   {node.n, on, beside, node.is_wide ? Uplo::Upper : Uplo::Lower},
                   {V.col_range(0, node.n), edges.col_range(0, node.n), followers_[0].part(node)}) == 0;
    }

    /// A merge's own stretch of each array, and the followers that are wanted.
    struct Merge {
        Index n;
        Index middle;
        R* d;
        R* z;
        Index* order;
        Index* kept;
        bool* is_kept;
        Basis<R> bases[3];
        bool is_left[3];
        int base_count;
    };

    /// Sets z to the middle row, in the bases of the two halves. Returns its element in a further column.
    R find_middle_row(const Node& node, R alpha, R beta, R* z) const
    {
        const Index middle = node.n / 2;
        const bool has_edges = followers_[2].Q.rows > 0;
        const Matrix<R> V = followers_[has_edges ? 2 : 1].part(node);
        R further = 0;
        for (Index j = 0; j < V.cols; ++j) {
            const bool is_top = j <= middle;
            const R element =
                has_edges ? std::exchange(V(is_top ? 1 : 0, j), R(0)) : V(is_top ? middle : middle + 1, j);
            (j < node.n ? z[j] : further) = (is_top ? alpha : beta) * element;
        }
        return further;
    }

    Merge begin_merge(const Node& node, R alpha, R beta) const
    {
        const Index first = node.first;
        const Index middle = node.n / 2;
        // z takes the place of e, which the halves have used up.
        Merge merge{node.n,
                    middle,
                    d() + first,
                    e() + first,
                    indices_.data() + n_ + first,
                    indices_.data() + 2 * n_ + first,
                    flags_.data() + first,
                    {},
                    {},
                    0};
        const R last_weight = find_middle_row(node, alpha, beta, merge.z);
        const Givens turn(merge.z[middle], last_weight);
        merge.z[middle] = static_cast<R>(turn.r);
        for (const Follower<R>& follower : followers_) {
            const Matrix<R> Q = follower.part(node);
            if (Q.rows == 0) {
                continue;
            }
            Support* const support = supports_.data() + merge.base_count * n_ + first;
            const bool is_given = follower.kind == Kind::Given;
            std::fill_n(support, node.n, is_given ? Support::Top : Support::Bottom);
            std::fill_n(support, middle + 1, Support::Top);
            if (Q.cols > node.n) {
                blas::rot(Q.col(middle), Q.col(node.n), static_cast<R>(turn.c), static_cast<R>(turn.s));
                support[middle] = is_given ? Support::Top : Support::Both;
            }
            const Index top_rows = follower.kind == Kind::Vectors ? middle + 1 : Q.rows / (is_given ? 1 : 2);
            merge.is_left[merge.base_count] = follower.is_left;
            merge.bases[merge.base_count++] = {Q.col_range(0, node.n), top_rows, support,
                                               room_.part(first, node.n, n_)};
        }
        return merge;
    }

    /// Lists the columns that take part in the secular equation, by rising poles, and returns their number.
    /// The others follow in `order`.
    static Index deflate(const Merge& merge, R tolerance)
    {
        R* const z = merge.z;
        Index k = 1;
        Index deflated = 0;
        merge.kept[0] = merge.middle;
        z[merge.middle] = std::abs(z[merge.middle]) > tolerance ? z[merge.middle] : tolerance;
        for (Index i = 0; i + 1 < merge.n; ++i) {
            const Index j = merge.order[i];
            const Index previous = merge.kept[k - 1];
            if (std::abs(z[j]) <= tolerance) {
                merge.order[deflated++] = j;
                continue;
            }
            if (k > 1 && merge.d[j] - merge.d[previous] <= tolerance) {
                const Givens turn(z[j], z[previous]);
                z[j] = static_cast<R>(turn.r);
                for (int b = 0; b < merge.base_count; ++b) {
                    merge.bases[b].rotate(j, previous, static_cast<R>(turn.c), static_cast<R>(turn.s));
                }
                merge.order[deflated++] = previous;
                --k;
            }
            merge.kept[k++] = j;
        }
        return k;
    }

    bool merge(const Node& node) const
    {
        const Index n = node.n;
        const R alpha = d()[node.middle()];
        const R beta = e()[node.middle()];
        const Merge merge = begin_merge(node, alpha, beta);
        R* const values = merge.d;
        Index* const sorted = rising() + node.first;
        const auto is_less = [values](Index i, Index j) { return values[i] < values[j]; };
        for (Index i = merge.middle + 1; i < n; ++i) {
            sorted[i] += merge.middle + 1;
        }
        std::merge(sorted, sorted + merge.middle, sorted + merge.middle + 1, sorted + n, merge.order,
                   is_less);

        const R norm =
            std::max({std::abs(alpha), std::abs(beta), values[merge.order[n - 2]], epsilon * epsilon});
        const R tolerance = 2 * epsilon * norm;
        const Index k = deflate(merge, tolerance);

        const R unit = std::ldexp(R(1), std::ilogb(norm));
        R* const poles = reals_.data() + 4 * n_ + node.first;
        Secular<R> equation{Poles::Squared, k, poles, poles + n_, 0, poles + 2 * n_, poles + 3 * n_};
        std::fill_n(merge.is_kept, n, false);
        for (Index i = 0; i < k; ++i) {
            const Index j = merge.kept[i];
            merge.is_kept[j] = true;
            poles[i] = i == 0 ? 0 : std::max(values[j], tolerance / 2) / unit;
            equation.z[i] = merge.z[j] / unit;
        }
        const R length = blas::nrm2<R>({equation.z, k, 1});
        blas::scal(1 / length, Vector<R>{equation.z, k, 1});
        equation.rho = length * length;
        if (!find_roots(equation)) {
            return false;
        }
        fit_weights(equation);
        for (int b = 0; b < merge.base_count; ++b) {
            if (!update_basis(merge.bases[b], equation, merge.kept, merge.is_kept, 0, k, merge.is_left[b])) {
                return false;
            }
        }

        Index* const place = sorted;
        std::iota(place, place + n, 0);
        for_each_displaced(merge.is_kept, k, [&](Index from, Index to) {
            values[to] = values[from];
            place[from] = to;
        });
        for (Index i = 0; i < k; ++i) {
            values[i] = unit * root(equation, i);
            merge.kept[i] = i;
        }
        std::transform(merge.order, merge.order + n - k, merge.order, [place](Index j) { return place[j]; });
        std::merge(merge.kept, merge.kept + k, merge.order, merge.order + n - k, sorted, is_less);
        // Rounding, and the rotations of deflation, leave a few neighbours out of order.
        for (Index i = 1; i < n; ++i) {
            for (Index j = i; j > 0 && is_less(sorted[j], sorted[j - 1]); --j) {
                std::swap(sorted[j], sorted[j - 1]);
            }
        }
        return true;
    }

    /// Puts the columns in falling order, by following the cycles of that permutation.
    void sort_columns(const Matrix<R>& Q, Index* source) const
    {
        std::reverse_copy(rising(), rising() + n_, source);
        for (Index start = 0; start < n_ && Q.rows > 0; ++start) {
            Index j = start;
            for (; source[j] != start; j = std::exchange(source[j], j)) {
                blas::swap(Q.col(j), Q.col(source[j]));
            }
            source[j] = j;
        }
    }

    Index n_;
    MergeRoom<R> room_;
    Scratch<R> reals_; ///< The edges, d, e, and the four arrays of the secular equations.
    Scratch<Index> indices_;
    Scratch<Support> supports_;
    Scratch<bool> flags_;
    Follower<R> followers_[3];
};

/// Returns false, with B and a given side as they were, if QR iteration must do the job.
template <class R>
bool divide_and_conquer(const Bidiagonal<R>& B, const Side<R>& U, const Side<R>& V, Accuracy accuracy,
                        MergeRoom<R> room)
{
    const Index n = B.n;
    const Matrix<R> given = U.is_given ? U.Q : V.Q.row_range(0, V.is_given ? V.Q.rows : 0);
    const Scratch<R> memory((2 + given.rows) * n);
    if (!memory) {
        return false;
    }
    R* const accurate = memory.data();
    if (accuracy == Accuracy::Relative) {
        // The vectors of values that lie far below the largest are only accurate after QR iteration.
        std::copy_n(B.d, n, accurate);
        std::copy_n(B.e, n - 1, accurate + n);
        if (iterate_qr<R>({n, accurate, accurate + n}, {}) != 0 ||
            accurate[n - 1] <= accurate[0] * R(0x1p-20)) {
            return false;
        }
    }
    const Matrix<R> copy =
        column_major(accurate + 2 * n, given.rows, given.cols, std::max<Index>(given.rows, 1));
    blas::omatcopy(R(1), given, copy);
    if (!Tree<R>(n, U, V, room).solve(B, B.d)) {
        blas::omatcopy(R(1), copy, given);
        return false;
    }
    if (accuracy == Accuracy::Relative) {
        std::copy_n(accurate, n, B.d);
    }
    std::fill_n(B.e, n - 1, R(0));
    return true;
}

} // namespace

template <class R>
Index bidiagonal_svd(const Bidiagonal<R>& B, const Side<R>& U, const Side<R>& V, Accuracy accuracy,
                     MergeRoom<R> room)
{
    if (B.uplo == Uplo::Lower) {
        return bidiagonal_svd<R>({B.n, B.d, B.e}, V, U, accuracy, room);
    }
    const Index forced = settings().tile_size;
    if (B.n > (forced != 0 ? std::max<Index>(forced, 4) : largest_undivided) && U.Q.rows + V.Q.rows > 0 &&
        divide_and_conquer(B, U, V, accuracy, room)) {
        return 0;
    }
    for (const Side<R>* side : {&U, &V}) {
        if (!side->is_given) {
            set_to_identity(side->Q);
        }
    }
    return iterate_qr<R>(B, {.left = U.Q, .right = V.Q});
}

template decltype(bidiagonal_svd<float>) bidiagonal_svd<float>;
template decltype(bidiagonal_svd<double>) bidiagonal_svd<double>;

} // namespace morse::spectral
