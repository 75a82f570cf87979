#include "tile/packed_cholesky.hpp"

#include <cstring>

#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "lapack/factor.hpp"
#include "lapack/tiny.hpp"
#include "runtime/threads.hpp"
#include "tile/solvers.hpp"

namespace morse::tile {
namespace {

constexpr Index largest_on_stack = 32;
constexpr Index solve_panel_width = 64;

/// Where the stored part of column j begins.
Index column_start(bool is_lower, Index n, Index j)
{
    return (is_lower ? j * (2 * n - j + 1) : j * (j + 1)) / 2;
}

/// While it lives, a packed triangle is a lower triangle of tiles. Those on the diagonal lie in `memory`, of
/// n nb elements. The rest of each tile column closes up, where it is, into a column-major block.
template <class T>
class UnpackedTiles {
public:
    UnpackedTiles(Uplo uplo, Index n, Index nb, T* packed, T* memory)
        : is_lower_(uplo == Uplo::Lower), n_(n), nb_(nb), packed_(packed), diagonal_(memory)
    {
        rearrange(false);
    }
    ~UnpackedTiles() { rearrange(true); }
    UnpackedTiles(const UnpackedTiles&) = delete;
    UnpackedTiles& operator=(const UnpackedTiles&) = delete;

    Index count() const { return ceil_div(n_, nb_); }

    Matrix<T> operator()(Index i, Index j) const
    {
        if (i == j) {
            return is_lower_ ? diagonal(j) : diagonal(j).transposed();
        }
        return is_lower_ ? block(j).row_range((i - j - 1) * nb_, size(i))
                         : block(i).row_range(j * nb_, nb_).transposed();
    }

private:
    Index size(Index k) const { return std::min(nb_, n_ - k * nb_); }
    T* column(Index j) const { return packed_ + column_start(is_lower_, n_, j); }
    Matrix<T> diagonal(Index k) const
    {
        return column_major(diagonal_ + k * nb_ * nb_, size(k), size(k), size(k));
    }

    Matrix<T> block(Index k) const
    {
        const Index rows = is_lower_ ? n_ - k * nb_ - size(k) : k * nb_;
        return column_major(column(k * nb_), rows, size(k), rows);
    }

    /// Moves column c of tile column k.
    void move_column(Index k, Index c, bool back) const
    {
        const auto move = [=](T* packed, T* tiled, Index elements) {
            std::memmove(back ? packed : tiled, back ? tiled : packed,
                         static_cast<std::size_t>(elements) * sizeof(T));
        };
        const Matrix<T> R = block(k);
        T* const start = column(k * nb_ + c);
        const Index inside = is_lower_ ? size(k) - c : c + 1;
        T* const triangle = is_lower_ ? start : start + R.rows;
        T* const on_diagonal = &diagonal(k)(is_lower_ ? c : 0, c);
        // The block's column may cover the triangle's.
        if (!back) {
            move(triangle, on_diagonal, inside);
        }
        if (R.rows > 0) {
            move(is_lower_ ? start + inside : start, &R(0, c), R.rows);
        }
        if (back) {
            move(triangle, on_diagonal, inside);
        }
    }

    void rearrange(bool back) const
    {
        const double time = count() > 1 ? static_cast<double>(n_ * n_) * sizeof(T) / 32 : 0;
        runtime::parallel_for(count(), runtime::threads_for(time), [&](Index k) {
            for (Index step = 0; step < size(k); ++step) {
                move_column(k, back ? size(k) - 1 - step : step, back);
            }
        });
    }

    bool is_lower_;
    Index n_;
    Index nb_;
    T* packed_;
    T* diagonal_;
};

/// Left-looking by rows of tiles. The next tile on the diagonal is factored beside the other rows' solves.
template <class T>
Index factor_tiles(const UnpackedTiles<T>& A, Index nb)
{
    Index info = potrf(A(0, 0));
    for (Index k = 0; info == 0 && k + 1 < A.count(); ++k) {
        const Index rows = A.count() - 1 - k;
        const double time = blas::product_time<T>(static_cast<double>(rows * (k + 1) * nb * nb * nb));
        runtime::parallel_for(rows, runtime::threads_for(time), [&](Index row) {
            const Index i = k + 1 + row;
            for (Index p = 0; p < k; ++p) {
                blas::gemm(T(-1), A(i, p), A(k, p).adjoint(), T(1), A(i, k));
            }
            blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), A(k, k).conjugated(), A(i, k).transposed());
            blas::syrk(Symmetry::Hermitian, Uplo::Lower, T(-1), A(i, k), T(1), A(i, i));
            if (row == 0) {
                const Index failed = potrf(A(i, i));
                info = failed == 0 ? 0 : i * nb + failed;
            }
        });
    }
    return info;
}

/// Leaves the root of a positive pivot, or else its real part.
template <class T>
bool factor_pivot(T& diagonal)
{
    const Real<T> pivot = std::real(diagonal);
    const bool is_positive = std::isgreater(pivot, Real<T>(0));
    diagonal = is_positive ? std::sqrt(pivot) : pivot;
    return is_positive;
}

/// It needs no memory.
template <class T>
Index factor_by_columns(Uplo uplo, Index n, T* packed)
{
    T* column = packed;
    for (Index j = 0; j < n; ++j) {
        const bool is_lower = uplo == Uplo::Lower;
        const Vector<T> x{is_lower ? column + 1 : column, is_lower ? n - j - 1 : j, 1};
        T& diagonal = column[is_lower ? 0 : j];
        Real<T> pivot = std::real(diagonal);
        if (!is_lower) {
            blas::tpsv(Uplo::Lower, Diag::NonUnit, PackedTriangle<const T>{packed, j}.adjoint(), x);
            for (Index i = 0; i < j; ++i) {
                pivot -= std::real(x[i] * conjugate(x[i]));
            }
        }
        if (!factor_pivot(diagonal = pivot)) {
            return j + 1;
        }
        column += x.size + 1;
        if (is_lower) {
            for (Index i = 0; i < x.size; ++i) {
                x[i] /= std::real(diagonal);
            }
            blas::spr(Symmetry::Hermitian, Uplo::Lower, T(-1), x, PackedTriangle<T>{column, x.size});
        }
    }
    return 0;
}

/// Columns this short do not repay calls that copy them.
template <Uplo Triangle, class T>
[[gnu::noinline]] Index factor_on_stack(Index n, T* packed)
{
    StackBuffer<T, largest_on_stack * largest_on_stack> memory;
    T* const dense = memory.data();
    const auto for_each_element = [=](const auto& visit) {
        T* element = packed;
        for (Index j = 0; j < n; ++j) {
            for (Index i = Triangle == Uplo::Lower ? j : 0; i < (Triangle == Uplo::Lower ? n : j + 1); ++i) {
                visit(*element++, dense[i + j * n]);
            }
        }
    };
    for_each_element([](const T& element, T& copy) { copy = element; });
    const Index info =
        lapack::potrf(Triangle == Uplo::Lower ? Matrix<T>{dense, n, n, 1, n} : Matrix<T>{dense, n, n, n, 1});
    for_each_element([](T& element, const T& copy) { element = copy; });
    return info;
}

/// Solves with a triangle, through dense copies of some stored columns at a time. They are its rows if it is
/// a transposed view.
template <class T>
void solve_by_panels(Uplo uplo, const ConstPackedTriangle<T>& A, const Matrix<T>& B, T* memory)
{
    const Index n = A.order;
    const bool is_lower = (uplo == Uplo::Lower) != A.by_rows;
    const Index panels = ceil_div(n, solve_panel_width);
    for (Index step = 0; step < panels; ++step) {
        const Index j = (uplo == Uplo::Lower ? step : panels - 1 - step) * solve_panel_width;
        const Index width = std::min(solve_panel_width, n - j);
        const Index first = is_lower ? j : 0;
        const Matrix<T> panel{memory, is_lower ? n - j : j + width, width, 1, n, A.conj};
        for (Index c = 0; c < width; ++c) {
            std::copy_n(A.data + column_start(is_lower, n, j + c), is_lower ? n - j - c : j + c + 1,
                        &panel(is_lower ? c : 0, c));
        }
        const Matrix<T> corner = panel.row_range(j - first, width);
        const Matrix<T> rest = panel.row_range(is_lower ? width : 0, panel.rows - width);
        const Matrix<T> X = B.row_range(j, width);
        const Matrix<T> others = B.row_range(is_lower ? j + width : 0, rest.rows);
        if (A.by_rows) {
            blas::gemm(T(-1), rest.transposed(), others, T(1), X);
            blas::trsm(uplo, Diag::NonUnit, T(1), corner.transposed(), X);
        } else {
            blas::trsm(uplo, Diag::NonUnit, T(1), corner, X);
            blas::gemm(T(-1), rest, X, T(1), others);
        }
    }
}

/// A small matrix is one tile. In a large one, the diagonal tiles take a seventh of the memory at most.
Index tile_size_for(Index n)
{
    if (const Index forced = settings().tile_size; forced != 0) {
        return std::min(n, forced);
    }
    return n < 600 ? n : std::clamp<Index>(n / 14 / 48 * 48, 48, 192);
}

} // namespace

template <class T>
Index pptrf(Uplo uplo, Index n, T* packed)
{
    if (n == 1) {
        return factor_pivot(*packed) ? 0 : 1;
    }
    if (n == 2) {
        // Both triangles hold the corner, the element beside it and the other corner, in that order.
        return lapack::tiny::potrf<2>(Matrix<T>{packed, 2, 2, 1, 1});
    }
    if (n <= largest_on_stack && (settings().tile_size == 0 || n <= settings().tile_size)) {
        return uplo == Uplo::Lower ? factor_on_stack<Uplo::Lower>(n, packed)
                                   : factor_on_stack<Uplo::Upper>(n, packed);
    }
    const Index nb = tile_size_for(n);
    const Scratch<T> memory(n * nb);
    return memory ? factor_tiles(UnpackedTiles<T>(uplo, n, nb, packed, memory.data()), nb)
                  : factor_by_columns(uplo, n, packed);
}

template <class T>
void pptrs(const ConstPackedTriangle<T>& L, const Matrix<T>& B)
{
    if (B.cols > 3 && B.rows > 0) {
        if (const Scratch<T> memory(B.rows * std::min(B.rows, solve_panel_width)); memory) {
            solve_by_panels(Uplo::Lower, L, B, memory.data());
            solve_by_panels(Uplo::Upper, L.adjoint(), B, memory.data());
            return;
        }
    }
    for (Index c = 0; c < B.cols; ++c) {
        blas::tpsv(Uplo::Lower, Diag::NonUnit, L, B.col(c));
        blas::tpsv(Uplo::Upper, Diag::NonUnit, L.adjoint(), B.col(c));
    }
}

MORSE_FOR_ALL_SCALARS(pptrf);
MORSE_FOR_ALL_SCALARS(pptrs);

} // namespace morse::tile
