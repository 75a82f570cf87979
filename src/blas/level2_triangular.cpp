// Products and solves with a triangular matrix and one vector.
#include "blas/level2.hpp"
#include "blas/stored.hpp"

namespace morse::blas {
namespace detail {
namespace {

using kernels::most_solved;

/// The triangles on the diagonal are the serial part, so panels are narrow.
constexpr Index panel_cols = 128;
constexpr Index largest_small = 256;
/// The least work of a panel, in nanoseconds, that is worth a thread.
constexpr double least_share = 2500;

template <class T>
bool is_lower(const Stored<const T>& A)
{
    return (A.columns.above == 0) != A.transposed;
}

/// Calls body(panel) for panels of the columns as stored, which are the long streams in memory.
template <class Body>
void for_each_panel(Index n, bool forward, const Body& body)
{
    const Index panels = ceil_div(n, panel_cols);
    for (Index p = 0; p < panels; ++p) {
        const Index first = (forward ? p : panels - 1 - p) * panel_cols;
        body(Span{first, std::min(n, first + panel_cols)});
    }
}

/// x += alpha B x, where B is the part of a panel outside its triangle on the diagonal.
template <class T>
void add_off_diagonal(T alpha, const Stored<const T>& A, Span panel, const Vector<T>& x, int team)
{
    const Span rows = A.columns.rows_of(panel);
    const Span rest = A.columns.above == 0 ? Span{panel.end, rows.end} : Span{rows.first, panel.first};
    const Span cols = panel.within(A.columns.cols_of(rest));
    if (!rest.empty()) {
        const Span inputs = A.transposed ? rest : cols;
        const Span outputs = A.transposed ? cols : rest;
        const Stored<const T> B = A.block(outputs, inputs);
        const auto threads =
            static_cast<int>(std::clamp<double>(product_time<T>(B.columns) / least_share, 1, team));
        multiply(alpha, B, segment(x, inputs), T(1), segment(x, outputs), threads);
    }
}

template <class T>
inline Stored<const T> read_part(Diag diag, const Stored<const T>& A)
{
    return {strict(A.columns, diag == Diag::Unit), A.transposed};
}

template <class T>
[[gnu::noinline]] void multiply_small(Diag diag, const Stored<const T>& part, const Vector<T>& x)
{
    StackBuffer<T, largest_small> x_buffer;
    StackBuffer<T, largest_small + kernels::sums_padding> buffer;
    const T* sums = sums_of(part, false, contiguous<T>(x, x_buffer.data()), buffer.data());
    if (diag == Diag::Unit) {
        axpy(T(1), {sums, x.size, 1}, x);
    } else {
        copy({sums, x.size, 1}, x);
    }
}

template <class T>
[[gnu::noinline]] void multiply_large(Diag diag, const Stored<const T>& A, const Vector<T>& x)
{
    // With a copy of x every thread has its own rows from the start, and the diagonal is not a serial step.
    if (const Scratch<T> memory(x.size); memory) {
        const Vector<T> original{memory.data(), x.size, 1};
        copy(x, original);
        return multiply(T(1), read_part(diag, A), original, T(diag == Diag::Unit ? 1 : 0), x);
    }
    for_each_panel(x.size, !is_lower(A), [&](Span panel) {
        if (!A.transposed) {
            add_off_diagonal(T(1), A, panel, x, 1);
        }
        multiply_small(diag, read_part(diag, A.block(panel, panel)), segment(x, panel));
        if (A.transposed) {
            add_off_diagonal(T(1), A, panel, x, 1);
        }
    });
}

template <class T>
[[gnu::always_inline]] inline void triangular_product(Diag diag, const Stored<const T>& A, const Vector<T>& x)
{
    if (x.size > largest_small) {
        multiply_large(diag, A, x);
    } else if (x.size > 0) {
        multiply_small(diag, read_part(diag, A), x);
    }
}

template <class T>
inline void solve_small(Diag diag, const Stored<const T>& A, const Vector<T>& x)
{
    kernels::table<T>().substitution.solve[A.transposed ? 1 : 0](strict(A.columns), diag, x);
}

template <class T>
[[gnu::noinline]] void solve_large(Diag diag, const Stored<const T>& A, const Vector<T>& x)
{
    // Asked for the whole solve, since a panel by itself would look small enough to be in this core's cache.
    const int team = runtime::threads_for(product_time<T>(A.columns) / 2);
    for_each_panel(x.size, is_lower(A), [&](Span panel) {
        if (A.transposed) {
            add_off_diagonal(T(-1), A, panel, x, team);
        }
        solve_small(diag, A.block(panel, panel), segment(x, panel));
        if (!A.transposed) {
            add_off_diagonal(T(-1), A, panel, x, team);
        }
    });
}

template <class T>
[[gnu::always_inline]] inline void triangular_solve(Diag diag, const Stored<const T>& A, const Vector<T>& x)
{
    if (x.size > most_solved) {
        solve_large(diag, A, x);
    } else if (x.size > 0) {
        solve_small(diag, A, x);
    }
}

} // namespace
} // namespace detail

template <class T>
void trmv(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x)
{
    detail::triangular_product(diag, detail::stored(uplo, A), x);
}

template <class T>
void tbmv(Uplo uplo, Diag diag, const ConstBand<T>& A, const Vector<T>& x)
{
    detail::triangular_product(diag, detail::stored(uplo, A), x);
}

template <class T>
void tpmv(Uplo uplo, Diag diag, const ConstPackedTriangle<T>& A, const Vector<T>& x)
{
    detail::triangular_product(diag, detail::stored(uplo, A), x);
}

template <class T>
void trsv(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x)
{
    detail::triangular_solve(diag, detail::stored(uplo, A), x);
}

template <class T>
void tbsv(Uplo uplo, Diag diag, const ConstBand<T>& A, const Vector<T>& x)
{
    detail::triangular_solve(diag, detail::stored(uplo, A), x);
}

template <class T>
void tpsv(Uplo uplo, Diag diag, const ConstPackedTriangle<T>& A, const Vector<T>& x)
{
    detail::triangular_solve(diag, detail::stored(uplo, A), x);
}

#define MORSE_INSTANTIATE(T)                                                                                 \
    template decltype(trmv<T>) trmv<T>;                                                                      \
    template decltype(tbmv<T>) tbmv<T>;                                                                      \
    template decltype(tpmv<T>) tpmv<T>;                                                                      \
    template decltype(trsv<T>) trsv<T>;                                                                      \
    template decltype(tbsv<T>) tbsv<T>;                                                                      \
    template decltype(tpsv<T>) tpsv<T>;
MORSE_INSTANTIATE(float)
MORSE_INSTANTIATE(double)
MORSE_INSTANTIATE(ComplexFloat)
MORSE_INSTANTIATE(ComplexDouble)

} // namespace morse::blas
