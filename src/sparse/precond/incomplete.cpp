#include "sparse/precond/incomplete.hpp"

#include "sparse/precond/triangles.hpp"

namespace morse::sparse {
namespace {

constexpr int default_sweeps = 5;
constexpr double default_fill = 2;

/// A fixed-point sweep takes runs of this many rows side by side. They see each other's last sweep.
constexpr Index sweep_run = 256;

/// L below the diagonal, whose own diagonal is 1, and U on and above it.
template <class T>
struct Factors {
    Csr<T> F;
    Array<Index> diagonals;
};

Array<Index> diagonal_positions(const Pattern& F)
{
    Array<Index> positions(F.rows);
    for_rows(F.rows, F.nonzeros(), [&](Index i) { positions[i] = F.find(i, i); });
    return positions;
}

template <class T>
Factors<T> factors_in(Csr<T> F)
{
    Array<Index> diagonals = diagonal_positions(pattern_of(F));
    return {std::move(F), std::move(diagonals)};
}

/// Calls meet(p, q) for the positions in two runs of rising columns that hold the same one.
template <class Meet>
void intersect(const Column* a, Span in_a, const Column* b, Span in_b, const Meet& meet)
{
    // A dense row or column must not make the cost quadratic.
    const auto advance = [](const Column* columns, Span& span, Column target) {
        constexpr Index far = 16;
        const bool is_far = span.end - span.first > far && columns[span.first + far] < target;
        span.first = is_far ? std::lower_bound(columns + span.first, columns + span.end, target) - columns
                            : span.first + 1;
    };
    while (in_a.first < in_a.end && in_b.first < in_b.end) {
        if (a[in_a.first] < b[in_b.first]) {
            advance(a, in_a, b[in_b.first]);
        } else if (b[in_b.first] < a[in_a.first]) {
            advance(b, in_b, a[in_a.first]);
        } else {
            meet(in_a.first++, in_b.first++);
        }
    }
}

/// Row i of F becomes A's, wherever F has room.
template <class T>
void load_row(const Csr<T>& A, Index i, Csr<T>& F)
{
    std::fill(F.values.data() + F.starts[i], F.values.data() + F.starts[i + 1], T(0));
    intersect(A.columns.data(), {A.starts[i], A.starts[i + 1]}, F.columns.data(),
              {F.starts[i], F.starts[i + 1]}, [&](Index from, Index to) { F.values[to] = A.values[from]; });
}

/// Solves the equations (L U)(i, j) = A(i, j) of some rows, one row after another. The rows of U above them
/// are read from `earlier`. A's diagonal counts `growth` times.
template <class T>
void eliminate(const Csr<T>& A, Real<T> growth, Span rows, const T* earlier, Factors<T>& factors)
{
    Csr<T>& F = factors.F;
    T* const row = F.values.data();
    const Column* columns = F.columns.data();
    for (Index i = rows.first; i < rows.end; ++i) {
        load_row(A, i, F);
        row[factors.diagonals[i]] *= growth;
        for (Index p = F.starts[i]; p < factors.diagonals[i]; ++p) {
            const Index k = columns[p];
            const T* U = k < rows.first ? earlier : row;
            const T pivot = U[factors.diagonals[k]];
            const T multiplier = row[p] = has_safe_reciprocal(pivot) ? row[p] * reciprocal(pivot) : T(0);
            intersect(columns, {p + 1, F.starts[i + 1]}, columns, {factors.diagonals[k] + 1, F.starts[k + 1]},
                      [&](Index to, Index from) { row[to] -= multiplier * U[from]; });
        }
    }
}

/// One step of Chow and Patel's fixed-point iteration (SIAM J. Sci. Comput. 37, 2015).
template <class T>
void sweep(const Csr<T>& A, Real<T> growth, Factors<T>& factors)
{
    const Array<T> earlier = std::exchange(factors.F.values, Array<T>(factors.F.nonzeros()));
    for_pieces(ceil_div(A.rows, sweep_run), 5.0 * static_cast<double>(earlier.size()), [&](Index run) {
        eliminate(A, growth, {run * sweep_run, std::min(A.rows, (run + 1) * sweep_run)}, earlier.data(),
                  factors);
    });
}

/// The columns of A + L U in each block's rows. Fill from rows so long that it would be dense is left out.
std::vector<std::vector<Column>> candidates(const Pattern& A, const Pattern& F, const Array<Index>& diagonals,
                                            const Blocks& blocks, Index* lengths)
{
    const Index usual = F.nonzeros() / F.rows + 8;
    std::vector<std::vector<Column>> lists(blocks.count());
    blocks.each(30, [&](Index block, Span rows) {
        std::vector<Column>& list = lists[block];
        for (Index i = rows.first; i < rows.end; ++i) {
            const Index start = std::ssize(list);
            list.insert(list.end(), A.columns + A.starts[i], A.columns + A.starts[i + 1]);
            list.insert(list.end(), F.columns + F.starts[i], F.columns + F.starts[i + 1]);
            for (Index p = F.starts[i]; p < diagonals[i]; ++p) {
                const Span upper{diagonals[F.columns[p]] + 1, F.starts[F.columns[p] + 1]};
                if (upper.end - upper.first <= 4 * usual) {
                    list.insert(list.end(), F.columns + upper.first, F.columns + upper.end);
                }
            }
            std::sort(list.begin() + start, list.end());
            list.erase(std::unique(list.begin() + start, list.end()), list.end());
            lengths[i] = std::ssize(list) - start;
        }
    });
    return lists;
}

template <class T>
Factors<T> with_candidates(const Csr<T>& A, const Factors<T>& factors)
{
    const Blocks blocks(A.rows, factors.F.nonzeros());
    Array<Index> lengths(A.rows + 1);
    const auto lists =
        candidates(pattern_of(A), pattern_of(factors.F), factors.diagonals, blocks, lengths.data() + 1);
    Csr<T> wider = with_lengths<T>(A.rows, std::move(lengths));
    blocks.each(5, [&](Index block, Span rows) {
        std::copy(lists[block].begin(), lists[block].end(), wider.columns.begin() + wider.starts[rows.first]);
        for (Index i = rows.first; i < rows.end; ++i) {
            load_row(factors.F, i, wider);
        }
    });
    return factors_in(std::move(wider));
}

/// The size above which there are at most `count`, judged from a sample if they are many.
float threshold_for(const Array<float>& sizes, Index count)
{
    if (count >= sizes.size()) {
        return -1;
    }
    const Index stride = sizes.size() / 100000 * 2 + 1;
    Array<float> sample(ceil_div(sizes.size(), stride));
    for (Index k = 0; k < sample.size(); ++k) {
        sample[k] = sizes[k * stride];
    }
    float* const cut = sample.end() - 1 - std::min(count / stride, sample.size() - 1);
    std::nth_element(sample.begin(), cut, sample.end());
    return *cut;
}

/// Keeps the diagonal, and the largest entries of the factors as they would be for a unit diagonal.
template <class T>
Factors<T> pruned(const Factors<T>& factors, Index most)
{
    constexpr float huge = std::numeric_limits<float>::max();
    const Csr<T>& F = factors.F;
    Array<double> roots(F.rows);
    for_rows(F.rows, F.rows, [&](Index i) {
        roots[i] =
            std::sqrt(abs1(F.values[factors.diagonals[i]]) + double{std::numeric_limits<Real<T>>::min()});
    });
    Array<float> sizes(F.nonzeros());
    for_rows(F.rows, F.nonzeros(), [&](Index i) {
        for (Index k = F.starts[i]; k < F.starts[i + 1]; ++k) {
            const double root = roots[F.columns[k]];
            const double size = abs1(F.values[k]) / roots[i] * (k < factors.diagonals[i] ? root : 1 / root);
            sizes[k] = size < huge ? static_cast<float>(size) : 0;
        }
        sizes[factors.diagonals[i]] = huge;
    });
    const float threshold = std::min(threshold_for(sizes, most), huge / 2);
    const auto is_kept = [threshold](float size) { return size > threshold; };
    Array<Index> lengths(F.rows + 1);
    for (Index i = 0; i < F.rows; ++i) {
        lengths[i + 1] = std::count_if(sizes.begin() + F.starts[i], sizes.begin() + F.starts[i + 1], is_kept);
    }
    Csr<T> kept = with_lengths<T>(F.rows, std::move(lengths));
    for_rows(F.rows, F.nonzeros(), [&](Index i) {
        for (Index k = F.starts[i], to = kept.starts[i]; k < F.starts[i + 1]; ++k) {
            if (is_kept(sizes[k])) {
                kept.columns[to] = F.columns[k];
                kept.values[to++] = F.values[k];
            }
        }
    });
    return factors_in(std::move(kept));
}

const char* name_of(Precond kind)
{
    constexpr const char* names[] = {"ILU(0)", "IC(0)", "ParILU", "ParIC", "ParILUT"};
    return names[static_cast<int>(kind) - static_cast<int>(Precond::Ilu0)];
}

template <class T>
class Incomplete final : public Refreshable<T> {
public:
    Incomplete(const Csr<T>& A, const SetupOptions& options)
        : kind_(options.precond), sweeps_(options.sweeps > 0 ? options.sweeps : default_sweeps),
          factors_(factors_in(copy_of(A)))
    {
        for (Index i = 0; i < A.rows; ++i) {
            if (factors_.diagonals[i] < 0) {
                throw ZeroPivot{name_of(kind_), i};
            }
        }
        if (kind_ == Precond::ParIlut) {
            adapt_pattern(A, options.fill > 0 ? options.fill : default_fill);
        }
        levels_ = Levels(pattern_of(factors_.F));
        if (is_exact() && !order().is_identity()) {
            factors_ = factors_in(permuted(A, order(), order()));
        }
        factor(A, kind_ == Precond::ParIlut);
    }

    void refresh(const Csr<T>& A) override { factor(A, false); }
    void apply(const T* r, T* z) override { triangles_->solve(r, z); }
    void apply_adjoint(const T* r, T* z) override { triangles_->solve_adjoint(r, z); }
    Recipe<T> recipe() const override { return triangles_->recipe(); }

private:
    /// Then the factors are kept in the levels' numbering.
    bool is_exact() const { return kind_ == Precond::Ilu0 || kind_ == Precond::Ic0; }
    bool is_cholesky() const { return kind_ == Precond::Ic0 || kind_ == Precond::ParIc; }
    const Permutation& order() const { return levels_.renumbering(); }

    /// ParILUT (Anzt, Chow and Dongarra, SIAM J. Sci. Comput. 40, 2018).
    void adapt_pattern(const Csr<T>& A, double fill)
    {
        const auto most = static_cast<Index>(std::min(fill * static_cast<double>(A.nonzeros()), 0x1p60));
        sweep(A, 1, factors_);
        for (int step = 0; step < sweeps_; ++step) {
            factors_ = with_candidates(A, factors_);
            sweep(A, 1, factors_);
            factors_ = pruned(factors_, most);
            sweep(A, 1, factors_);
        }
    }

    void solve_equations(const Csr<T>& A, Real<T> growth)
    {
        if (is_exact()) {
            levels_.run(false,
                        [&](Span rows) { eliminate(A, growth, rows, factors_.F.values.data(), factors_); });
            return;
        }
        for_rows(A.rows, A.nonzeros(), [&](Index i) { load_row(A, i, factors_.F); });
        for (int step = 0; step < sweeps_; ++step) {
            sweep(A, growth, factors_);
        }
    }

    /// The first row whose pivot is of no use, or -1. A Cholesky pivot is at least `share` of A's diagonal.
    Index first_bad_pivot(const Csr<T>& A, Real<T> share) const
    {
        const Real<T> sign = std::real(A.values[pattern_of(A).search(0, 0)]) < 0 ? -1 : 1;
        for (Index i = 0; i < A.rows; ++i) {
            const T pivot = factors_.F.values[factors_.diagonals[i]];
            if (!has_safe_reciprocal(pivot) ||
                (is_cholesky() &&
                 sign * std::real(pivot) <= share * abs1(A.values[pattern_of(A).search(i, i)]))) {
                return i;
            }
        }
        return -1;
    }

    void factor(const Csr<T>& given, bool is_solved)
    {
        triangles_.reset();
        const bool renumbers = is_exact() && !order().is_identity();
        const Csr<T> renumbered = renumbers ? permuted(given, order(), order()) : Csr<T>();
        const Csr<T>& A = renumbers ? renumbered : given;
        if (!is_solved) {
            solve_equations(A, 1);
        }
        Index bad = first_bad_pivot(A, 16 * std::numeric_limits<Real<T>>::epsilon());
        Real<T> shift = 1.0F / 512;
        for (int trial = 0; bad >= 0 && is_cholesky() && trial < 10; ++trial, shift *= 3) {
            solve_equations(A, 1 + shift);
            bad = first_bad_pivot(A, std::min<Real<T>>(shift, 0.5F));
        }
        if (bad >= 0) {
            throw ZeroPivot{name_of(kind_), renumbers ? order().old_of[bad] : bad};
        }
        if (is_exact() || order().is_identity()) {
            triangles_ = std::make_unique<Triangles<T>>(factors_.F, levels_, is_cholesky());
        } else {
            triangles_ = std::make_unique<Triangles<T>>(permuted(factors_.F, order(), order()), levels_,
                                                        is_cholesky());
        }
    }

    Precond kind_;
    int sweeps_;
    Factors<T> factors_;
    Levels levels_;
    std::unique_ptr<Triangles<T>> triangles_;
};

} // namespace

template <class T>
Built<T> incomplete_factors(const Csr<T>& A, const SetupOptions& options)
{
    return std::make_unique<Incomplete<T>>(A, options);
}

MORSE_FOR_ALL_SCALARS(incomplete_factors);

} // namespace morse::sparse
