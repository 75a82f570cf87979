// Updates of a matrix by one or two outer products.
#include "blas/level2.hpp"
#include "blas/stored.hpp"

namespace morse::blas {
namespace detail {
namespace {

/// Rows in a block, whose piece of x stays in the cache.
template <class T>
constexpr Index block_rows = 131072 / sizeof(T);
/// The same where x is strided, and is copied to the stack.
template <class T>
constexpr Index copied_rows = 8192 / sizeof(T);
/// Too little work for threads.
template <class T>
constexpr Index largest_small = sizeof(T) > 8 ? 64 : 96;

/// alpha x y', where x runs along the stored columns.
template <class T>
struct Term {
    T alpha;
    const Vector<const T>& x;
    const Vector<const T>& y;
};

template <class T, int Rank>
struct Update {
    const Columns<T>& A;
    Term<T> terms[Rank];
    bool conjugate_x;
    bool conjugate_y;

    [[gnu::always_inline]] void apply(const Columns<T>& block, Span rows, Index first_col) const
    {
        StackBuffer<T, copied_rows<T>> buffers[Rank];
        kernels::OuterProduct<T> products[Rank];
        for (int r = 0; r < Rank; ++r) {
            const Term<T>& term = terms[r];
            products[r] = {term.alpha, contiguous(segment(term.x, rows), buffers[r].data()),
                           &term.y[first_col], term.y.stride};
        }
        kernels::table<T>().rank_update.update[Rank - 1](block, products, conjugate_x, conjugate_y);
    }

    void apply_in_blocks(Span all_rows, Span all_cols) const
    {
        const bool is_copied = terms[0].x.stride != 1 || terms[Rank - 1].x.stride != 1;
        const Index length = even_block(all_rows.size(), is_copied ? copied_rows<T> : block_rows<T>);
        for_each_block(all_rows, length, [&](Span rows) {
            if (const Span cols = all_cols.within(A.cols_of(rows)); !cols.empty()) {
                apply(A.block(rows, cols), rows, cols.first);
            }
        });
    }

    [[gnu::noinline]] void large() const
    {
        const int threads = runtime::threads_for(streaming_time<T>(element_count(A) + 16 * A.cols));
        runtime::parallel_for(threads, threads, [this, threads](Index thread) {
            if (A.cols < 8 * threads && A.rows > A.cols) {
                apply_in_blocks(column_share(A.transposed(), 64, threads, thread), {0, A.cols});
            } else {
                const Span cols = column_share(A, 1, threads, thread);
                apply_in_blocks(A.rows_of(cols), cols);
            }
        });
    }

    [[gnu::noinline]] void small() const { apply(A, {0, A.rows}, 0); }

    void run() const { return A.rows > largest_small<T> || A.cols > largest_small<T> ? large() : small(); }
};

template <class T>
[[gnu::always_inline]] inline void general_update(const T& alpha, const ConstVector<T>& x,
                                                  const ConstVector<T>& y, bool conjugate_y,
                                                  const Stored<T>& A)
{
    if (x.size <= 0 || y.size <= 0 || alpha == T(0)) {
        return;
    }
    const bool flip = A.transposed;
    Update<T, 1>{A.columns, {{alpha, flip ? y : x, flip ? x : y}}, conjugate_y && flip, conjugate_y && !flip}
        .run();
}

/// Transposing a Hermitian update conjugates it.
template <class T, class... Terms>
[[gnu::always_inline]] inline void symmetric_update(Symmetry symmetry, const Stored<T>& A, Terms... terms)
{
    const bool hermitian = is_complex<T> && symmetry == Symmetry::Hermitian;
    const bool conjugated = hermitian && A.transposed;
    const Index n = A.columns.rows;
    ((terms.alpha = conjugate_if(conjugated, terms.alpha)), ...);
    Update<T, sizeof...(Terms)>{A.columns, {terms...}, conjugated, hermitian && !conjugated}.run();
    if constexpr (is_complex<T>) {
        for (Index i = 0; hermitian && i < n; ++i) {
            A.columns.column(i)[i].imag(0);
        }
    }
}

template <class T>
[[gnu::always_inline]] inline void rank_one_update(Symmetry symmetry, const T& alpha, const ConstVector<T>& x,
                                                   const Stored<T>& A)
{
    if (x.size > 0 && alpha != T(0)) {
        symmetric_update(symmetry, A, Term<T>{alpha, x, x});
    }
}

template <class T>
[[gnu::always_inline]] inline void rank_two_update(Symmetry symmetry, const T& alpha, const ConstVector<T>& x,
                                                   const ConstVector<T>& y, const Stored<T>& A)
{
    if (x.size > 0 && alpha != T(0)) {
        symmetric_update(symmetry, A, Term<T>{alpha, x, y},
                         Term<T>{conjugate_if(symmetry == Symmetry::Hermitian, alpha), y, x});
    }
}

} // namespace
} // namespace detail

template <class T>
void ger(const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y, const Matrix<T>& A)
{
    detail::general_update(alpha, x, y, false, detail::stored(A));
}

template <class T>
void gerc(const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y, const Matrix<T>& A)
{
    detail::general_update(alpha, x, y, true, detail::stored(A));
}

template <class T>
void syr(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const Matrix<T>& A)
{
    detail::rank_one_update(symmetry, alpha, x, detail::stored(uplo, A));
}

template <class T>
void spr(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const PackedTriangle<T>& A)
{
    detail::rank_one_update(symmetry, alpha, x, detail::stored(uplo, A));
}

template <class T>
void syr2(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y,
          const Matrix<T>& A)
{
    detail::rank_two_update(symmetry, alpha, x, y, detail::stored(uplo, A));
}

template <class T>
void spr2(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y,
          const PackedTriangle<T>& A)
{
    detail::rank_two_update(symmetry, alpha, x, y, detail::stored(uplo, A));
}

#define MORSE_INSTANTIATE(T)                                                                                 \
    template decltype(ger<T>) ger<T>;                                                                        \
    template decltype(gerc<T>) gerc<T>;                                                                      \
    template decltype(syr<T>) syr<T>;                                                                        \
    template decltype(spr<T>) spr<T>;                                                                        \
    template decltype(syr2<T>) syr2<T>;                                                                      \
    template decltype(spr2<T>) spr2<T>;
MORSE_INSTANTIATE(float)
MORSE_INSTANTIATE(double)
MORSE_INSTANTIATE(ComplexFloat)
MORSE_INSTANTIATE(ComplexDouble)

} // namespace morse::blas
