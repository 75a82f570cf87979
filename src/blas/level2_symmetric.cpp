// Products of a symmetric or Hermitian matrix and a vector, which read the stored triangle once.
#include <bit>

#include "blas/level2.hpp"
#include "blas/stored.hpp"

namespace morse::blas {
namespace detail {
namespace {

using kernels::column_period;

/// The largest order whose x and sums fit on the stack.
template <class T>
constexpr Index stack_order = 8192 / sizeof(T);

constexpr Index most_panels = 256;
constexpr Index least_panel_bytes = Index{192} << 10;
constexpr Index least_panel_cols = 128;

template <class T>
struct SymmetricProduct {
    Symmetry symmetry;
    Columns<const T> A; ///< The strict triangle.
    T alpha;
    const Vector<const T>& x;
    T beta;
    const Vector<T>& y;

    /// Finds y[wanted] from the principal submatrix `order`, which must hold all of those rows.
    [[gnu::always_inline]] void on_stack(const Columns<const T>& principal, Span order, Span wanted) const
    {
        StackBuffer<T, stack_order<T>> x_buffer;
        StackBuffer<T, 2 * stack_order<T>> buffer;
        const T* sums = kernels::table<T>().matrix_vector.multiply_symmetric(
            principal, 0, symmetry, contiguous(segment(x, order), x_buffer.data()), buffer.data());
        add_sums(alpha, sums + (wanted.first - order.first), beta, segment(y, wanted));
    }

    /// Blocks of a narrow band overlap a little, and so need not add into each other's part of y.
    [[gnu::noinline]] void in_overlapping_blocks(Index diagonals, int threads) const
    {
        const Index n = A.rows;
        const Index length = even_block(n, (stack_order<T> - 2 * diagonals) & -column_period);
        for_each_shared(ceil_div(n, length), threads, [&](Index b) {
            const Span wanted{b * length, std::min(n, (b + 1) * length)};
            const Span order = Span{wanted.first - diagonals, wanted.end + diagonals}.within({0, n});
            on_stack(A.block(order, order), order, wanted);
        });
    }

    /// Each panel of columns has sums of its own, which y receives in order. False when memory is refused.
    [[gnu::noinline]] bool in_panels(Index panels, int threads) const
    {
        const Index n = A.rows;
        const auto cols_of = [&](Index p) { return column_share(A, column_period, panels, p); };
        const auto rows_of = [&](Span cols) {
            const Span beside = A.rows_of(cols);
            return A.above < 0 ? Span{cols.first, beside.end} : Span{beside.first, cols.end};
        };
        Index offsets[most_panels + 1];
        offsets[0] = x.stride == 1 ? 0 : round_up(n, column_period);
        for (Index p = 0; p < panels; ++p) {
            const Span cols = cols_of(p);
            offsets[p + 1] = offsets[p] + round_up(rows_of(cols).size(), column_period) +
                             round_up(cols.size(), column_period);
        }
        const Scratch<T> memory(offsets[panels]);
        if (!memory) {
            return false;
        }
        const T* const all_x = contiguous(x, memory.data());
        for_each_shared(panels, threads, [&](Index p) {
            const Span cols = cols_of(p);
            const Span rows = rows_of(cols);
            kernels::table<T>().matrix_vector.multiply_symmetric(A.block(rows, cols), cols.first - rows.first,
                                                                 symmetry, all_x + rows.first,
                                                                 memory.data() + offsets[p]);
        });

        const int adders = runtime::threads_for(streaming_time<T>(2 * offsets[panels]));
        runtime::parallel_for(adders, adders, [&](Index thread) {
            const runtime::Range mine = runtime::share(n, column_period, adders, thread);
            scale_or_clear(beta, y.segment(mine.first, mine.count));
            for (Index p = 0; p < panels; ++p) {
                const Span rows = rows_of(cols_of(p));
                const Span part = rows.within({mine.first, mine.first + mine.count});
                if (!part.empty()) {
                    add_sums(alpha, memory.data() + offsets[p] + (part.first - rows.first), T(1),
                             segment(y, part));
                }
            }
        });
        return true;
    }

    void without_memory() const
    {
        const bool hermitian = symmetry == Symmetry::Hermitian;
        Columns<const T> mirrored = A;
        mirrored.conj = A.conj != hermitian;
        multiply(alpha, Stored<const T>{A, false}, x, beta, y);
        multiply(alpha, Stored<const T>{mirrored, true}, x, T(1), y);
        for (Index i = 0; i < A.rows; ++i) {
            const T& diagonal = A.column(i)[i];
            y[i] += alpha * (hermitian ? std::real(diagonal) * x[i] : conjugate_if(A.conj, diagonal) * x[i]);
        }
    }

    [[gnu::noinline]] void small() const { on_stack(A, {0, A.rows}, {0, A.rows}); }

    [[gnu::noinline]] void large() const
    {
        const Index n = A.rows;
        const Index diagonals = std::max(A.below, A.above);
        const Index elements = element_count(A) + 16 * n;
        const Index wanted = std::min(elements * Index{sizeof(T)} / least_panel_bytes,
                                      std::max<Index>(2, n / least_panel_cols));
        const auto panels =
            std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(wanted, 1, most_panels)));
        if (panels == 1 && n <= stack_order<T>) {
            return small();
        }
        const int threads = runtime::threads_for(streaming_time<T>(elements));
        if (diagonals <= stack_order<T> / 16) {
            in_overlapping_blocks(diagonals, threads);
        } else if (!in_panels(static_cast<Index>(panels), std::min(threads, static_cast<int>(panels)))) {
            without_memory();
        }
    }
};

template <class T>
[[gnu::always_inline]] inline void symmetric_product(Symmetry symmetry, const T& alpha,
                                                     const Stored<const T>& A, const ConstVector<T>& x,
                                                     const T& beta, const Vector<T>& y)
{
    if (x.size <= 0 || alpha == T(0)) {
        return scale_or_clear(beta, y);
    }
    SymmetricProduct<T> product{symmetry, strict(A.columns), alpha, x, beta, y};
    product.A.conj = A.columns.conj != (A.transposed && symmetry == Symmetry::Hermitian);
    return x.size < least_panel_cols ? product.small() : product.large();
}

} // namespace
} // namespace detail

template <class T>
void symv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstMatrix<T>& A, const ConstVector<T>& x,
          const T& beta, const Vector<T>& y)
{
    detail::symmetric_product(symmetry, alpha, detail::stored(uplo, A), x, beta, y);
}

template <class T>
void sbmv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstBand<T>& A, const ConstVector<T>& x,
          const T& beta, const Vector<T>& y)
{
    detail::symmetric_product(symmetry, alpha, detail::stored(uplo, A), x, beta, y);
}

template <class T>
void spmv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstPackedTriangle<T>& A,
          const ConstVector<T>& x, const T& beta, const Vector<T>& y)
{
    detail::symmetric_product(symmetry, alpha, detail::stored(uplo, A), x, beta, y);
}

#define MORSE_INSTANTIATE(T)                                                                                 \
    template decltype(symv<T>) symv<T>;                                                                      \
    template decltype(sbmv<T>) sbmv<T>;                                                                      \
    template decltype(spmv<T>) spmv<T>;
MORSE_INSTANTIATE(float)
MORSE_INSTANTIATE(double)
MORSE_INSTANTIATE(ComplexFloat)
MORSE_INSTANTIATE(ComplexDouble)

} // namespace morse::blas
