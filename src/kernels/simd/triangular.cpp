// A packed sliver times a triangle or its inverse. Vectors run along the rows, which are independent.
#include <utility>

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// One packed sliver X, and an upper triangle U to its right.
/// A lower triangle is an upper one with rows and columns reversed: its strides and `step` are negative.
template <class T>
struct SliverTriangle {
    Real<T>* X;
    Index rows;
    Index step; ///< Real numbers from one column of X to the next.
    T alpha;
    Matrix<const T> U; ///< Only the part above the diagonal is read.
    const T* diagonal; ///< What to multiply each column by; null for a unit diagonal.
};

/// Columns [first, first + Cols) of the sliver, in registers.
template <class T, int Packs, int Cols, bool Conjugate>
class Columns {
public:
    MORSE_INLINE Columns(const SliverTriangle<T>& problem, Index first) : problem_(problem), first_(first)
    {
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j) {
            load_sliver_column<T>(column(first + j), tile_.at[j]);
        }
    }

    MORSE_INLINE void solve()
    {
        apply_alpha();
        add_earlier_columns<true>();
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j) {
            apply_diagonal(j);
            add_to_later_columns<true>(j);
        }
        write();
    }

    MORSE_INLINE void multiply()
    {
        MORSE_UNROLL
        for (int j = Cols - 1; j >= 0; --j) {
            add_to_later_columns<false>(j);
            apply_diagonal(j);
        }
        add_earlier_columns<false>();
        apply_alpha();
        write();
    }

private:
    MORSE_INLINE Real<T>* column(Index j) const { return problem_.X + j * problem_.step; }

    MORSE_INLINE void scale(int j, T factor)
    {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            tile_.at[j][v] = mul(tile_.at[j][v], splat(factor));
        }
    }

    MORSE_INLINE void apply_alpha()
    {
        if (problem_.alpha != T(1)) {
            MORSE_UNROLL
            for (int j = 0; j < Cols; ++j) {
                scale(j, problem_.alpha);
            }
        }
    }

    MORSE_INLINE void apply_diagonal(int j)
    {
        if (problem_.diagonal != nullptr) {
            scale(j, problem_.diagonal[first_ + j]);
        }
    }

    template <bool Subtract>
    MORSE_INLINE void add_earlier_columns()
    {
        const Matrix<const T>& U = problem_.U;
        const Index stride = U.col_stride * parts<T>;
        const Real<T>* x = problem_.X;
        const T* u = &U(0, first_);
        for (Index left = first_; left > 0; --left, x += problem_.step, u += U.row_stride) {
            tile_.template add_packed_product<Conjugate, Subtract>(x, reinterpret_cast<const Real<T>*>(u),
                                                                   stride, 1);
        }
    }

    template <bool Subtract>
    MORSE_INLINE void add_to_later_columns(int j)
    {
        const T* u = &problem_.U(first_ + j, first_);
        MORSE_UNROLL
        for (int later = 1; later < Cols; ++later) {
            if (later > j) {
                const Pack<T> factor = splat(u[later * problem_.U.col_stride]);
                MORSE_UNROLL
                for (int v = 0; v < Packs; ++v) {
                    tile_.at[later][v] =
                        mul_add<Conjugate, Subtract>(tile_.at[j][v], factor, tile_.at[later][v]);
                }
            }
        }
    }

    MORSE_INLINE void write() const
    {
        Real<T>* x = column(first_);
        const Index step = problem_.step;
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j, x += step) {
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                store_split(tile_.at[j][v], x + v * lanes<T>);
            }
        }
    }

    const SliverTriangle<T>& problem_;
    Index first_;
    RegisterTile<T, Packs, Cols> tile_;
};

/// Columns from `first` on, in blocks of Cols and then of its halves. A solve needs the earlier columns
/// finished, and a product needs them untouched.
template <class T, bool Solve, int Packs, int Cols, bool Conjugate>
MORSE_INLINE void sweep(const SliverTriangle<T>& problem, Index first)
{
    const Index end = first + (problem.U.cols - first) / Cols * Cols;
    for (Index j = first; Solve && j < end; j += Cols) {
        Columns<T, Packs, Cols, Conjugate>(problem, j).solve();
    }
    if constexpr (Cols > 1) {
        sweep<T, Solve, Packs, Cols / 2, Conjugate>(problem, end);
    }
    for (Index j = end - Cols; !Solve && j >= first; j -= Cols) {
        Columns<T, Packs, Cols, Conjugate>(problem, j).multiply();
    }
}

template <class T, bool Solve, int Packs = tile_packs<T>>
HWY_NOINLINE void apply_to_sliver(const SliverTriangle<T>& problem)
{
    if constexpr (Packs > 1) {
        if (problem.rows <= (Packs - 1) * lanes<T>) {
            apply_to_sliver<T, Solve, Packs - 1>(problem);
            return;
        }
    }
    if (is_complex<T> && problem.U.conj) {
        sweep<T, Solve, Packs, tile_cols<T>, is_complex<T>>(problem, 0);
    } else {
        sweep<T, Solve, Packs, tile_cols<T>, false>(problem, 0);
    }
}

/// Returns false if some reciprocal would overflow or underflow.
template <class T>
MORSE_INLINE bool list_multipliers(Action action, const Matrix<const T>& U, T* multipliers)
{
    for (Index j = 0; j < U.cols; ++j) {
        const T element = U.value(j, j);
        if (action == Action::Solve && !has_safe_reciprocal(element)) {
            return false;
        }
        multipliers[j] = action == Action::Solve ? reciprocal(element) : element;
    }
    return true;
}

template <class T>
HWY_NOINLINE void solve_by_division(T alpha, const Matrix<const T>& U, const Matrix<T>& X)
{
    for (Index j = 0; j < X.cols; ++j) {
        for (Index i = 0; i < X.rows; ++i) {
            T sum = alpha == T(1) ? X.value(i, j) : alpha * X.value(i, j);
            for (Index p = 0; p < j; ++p) {
                sum -= X.value(i, p) * U.value(p, j);
            }
            X(i, j) = conjugate_if(X.conj, divide(sum, U.value(j, j)));
        }
    }
}

constexpr int longest_short_row = 3;

/// Row by row, for an X whose rows are contiguous and too short to be worth transposing.
template <class T, int Order = longest_short_row>
HWY_NOINLINE void apply_to_short_rows(Action action, const SliverTriangle<T>& work, T* x, Index rows,
                                      Index stride, Index step)
{
    if constexpr (Order > 1) {
        if (work.U.cols < Order) {
            apply_to_short_rows<T, Order - 1>(action, work, x, rows, stride, step);
            return;
        }
    }
    const T alpha = work.alpha;
    const bool has_diagonal = work.diagonal != nullptr;
    T U[Order][Order];
    MORSE_UNROLL
    for (int j = 0; j < Order; ++j) {
        MORSE_UNROLL
        for (int p = 0; p <= j; ++p) {
            U[p][j] = p < j ? work.U.value(p, j) : (has_diagonal ? work.diagonal[j] : T(1));
        }
    }
    for (; rows > 0; --rows, x += stride) {
        T known[Order];
        MORSE_UNROLL
        for (int j = 0; j < Order; ++j) {
            const T given = alpha == T(1) ? x[j * step] : alpha * x[j * step];
            T earlier = 0;
            MORSE_UNROLL
            for (int p = 0; p < j; ++p) {
                earlier = p == 0 ? known[0] * U[0][j] : earlier + known[p] * U[p][j];
            }
            if (action == Action::Solve) {
                known[j] = has_diagonal ? (given - earlier) * U[j][j] : given - earlier;
                x[j * step] = known[j];
            } else {
                known[j] = given;
                x[j * step] = (has_diagonal ? given * U[j][j] : given) + earlier;
            }
        }
    }
}

template <class T>
constexpr Index largest_order = std::min<Index>(128, (24 << 10) / sizeof(T) / tile_rows<T>);

template <class T>
void apply(const TriangularProblem<T>& problem)
{
    const PackingKernels<T>& packing = detail::table<T>.packing;
    const Matrix<T>& X = problem.X;
    const Index n = X.cols;
    const bool is_reversed = problem.uplo == Uplo::Lower;
    const Index direction = is_reversed ? -1 : 1;
    const Index first = is_reversed ? n - 1 : 0;
    const Matrix<const T>& A = problem.A;
    // The diagonal, and then the sliver unless that is kept.
    StackBuffer<T, std::max(largest_tile_size, largest_order<T> * (tile_rows<T> + 1) + 16)> buffer;
    SliverTriangle<T> work{
        nullptr,
        0,
        direction * tile_rows<T> * parts<T>,
        problem.alpha,
        {&A(first, first), n, n, direction * A.row_stride, direction * A.col_stride, A.conj},
        problem.diag == Diag::Unit ? nullptr : buffer.data()};
    const bool must_divide =
        problem.diag == Diag::NonUnit && !list_multipliers(problem.action, work.U, buffer.data());
    if (must_divide) {
        solve_by_division(problem.alpha, work.U, is_reversed ? X.cols_reversed() : X);
    }
    const auto kernel =
        problem.action == Action::Solve ? apply_to_sliver<T, true> : apply_to_sliver<T, false>;
    const bool needs_no_copy = problem.kept == nullptr && !must_divide;
    if (needs_no_copy && n <= longest_short_row && X.row_stride != 1) {
        apply_to_short_rows(problem.action, work, &X(0, first), X.rows, X.row_stride,
                            direction * X.col_stride);
        return;
    }
    Index i = 0;
    if constexpr (!is_complex<T>) {
        // Whole slivers of a real, column-major X are as good as packed, if they have few columns.
        const Index packed_step = std::exchange(work.step, direction * X.col_stride);
        work.rows = tile_rows<T>;
        for (; needs_no_copy && n <= 32 && X.row_stride == 1 && i + tile_rows<T> <= X.rows;
             i += tile_rows<T>) {
            work.X = &X(i, first);
            kernel(work);
        }
        work.step = packed_step;
    }
    for (; i < X.rows; i += tile_rows<T>) {
        work.rows = std::min<Index>(tile_rows<T>, X.rows - i);
        const Matrix<T> rows = X.row_range(i, work.rows);
        const Slivers<T> sliver(problem.kept != nullptr ? problem.kept + i * problem.kept_depth
                                                        : buffer.data() + round_up(n, 16),
                                tile_rows<T>, n);
        packing.pack(rows, sliver);
        if (!must_divide) {
            work.X = sliver.from(0, first).data;
            kernel(work);
            packing.unpack(sliver, rows);
        }
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(TriangularKernels<T>& kernels)
{
    kernels = {largest_order<T>, apply<T>};
}

template void fill(TriangularKernels<float>&);
template void fill(TriangularKernels<double>&);
template void fill(TriangularKernels<ComplexFloat>&);
template void fill(TriangularKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
