// Eigenvectors are found in groups, one in each lane, by a back substitution whose bulk is matrix products.
// Left ones are the right ones of the adjoint, with rows and columns reversed.
#include "spectral/nonsymmetric/eigenvectors.hpp"

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "kernels/family.hpp"
#include "kernels/table.hpp"
#include "spectral/nonsymmetric/diagonal_blocks.hpp"
#include "spectral/nonsymmetric/sizes.hpp"
#include "spectral/nonsymmetric/tasks.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

/// Columns in a group. Half as many complex vectors of a real matrix still fill whole packs.
template <class T>
Index group_width(Index order)
{
    const Index unit = 2 * kernels::table<T>().product.tile_rows;
    return settings().tile_size == 0 && order > 600 ? unit * ceil_div(96, unit) : unit;
}

/// A group's vectors, eigenvalues and places.
template <class T>
Index group_size(Index order)
{
    return in_lines(group_width<T>(order) * (order + 2));
}

template <class T>
Index lists_size(Index order)
{
    return in_lines(ceil_div(order * Index{sizeof(Index)}, sizeof(T)));
}

template <class T>
Matrix<T> reversed(const Matrix<T>& A)
{
    return A.rows_reversed().cols_reversed();
}

/// Finds a group of eigenvectors of type X.
template <class T, class X>
class GroupSolver {
    using R = Real<T>;
    static constexpr Index columns = parts<X> / parts<T>; ///< That one of them takes.

public:
    /// `places` are the last rows of the eigenvalues' blocks, in rising order.
    GroupSolver(const Matrix<const T>& S, R norm, Vector<const Index> places, T* memory) : places_(places)
    {
        const Index width = (places.size + kernels_.lanes - 1) & -kernels_.lanes;
        const Index height = places[places.size - 1] + 1;
        X* const values = reinterpret_cast<X*>(memory);
        R* const rows = reinterpret_cast<R*>(values + width);
        const Matrix<X> vectors = column_major(values + 2 * width, width, height, width);
        std::fill_n(memory + 2 * width * columns, width * height * columns, T(0));
        // No sum of products with elements up to the limit overflows.
        const R limit =
            std::numeric_limits<R>::max() / std::max(norm, R(1)) / static_cast<R>(16 * (S.cols + 4));
        group_ = {S,
                  S.row_stride < 0 ? vectors.cols_reversed() : vectors,
                  values,
                  rows,
                  negligible_size<T>(S.cols),
                  limit};
        for (Index v = 0; v < width; ++v) {
            const Index place = places[std::min(v, places.size - 1)];
            rows[v] = static_cast<R>(place);
            values[v] = v < places.size ? start(v, place, std::min(limit, R(1))) : values[v - 1];
        }
    }

    /// Each vector goes to its columns of V, down to its place.
    void solve_into(const Matrix<T>& V) const
    {
        solve({0, group_.vectors.cols});
        for (Index v = 0; v < places_.size; ++v) {
            const Index place = places_[v];
            const Vector<const X> x = group_.vectors.row(v).segment(0, place + 1);
            R largest = 0;
            for (Index i = 0; i < x.size; ++i) {
                largest = std::max(largest, abs1(x[i]));
            }
            const R scale = 1 / largest;
            for (Index i = 0; i < x.size; ++i) {
                if constexpr (columns == 2) {
                    V(i, place - 1) = x[i].real() * scale;
                    V(i, place) = x[i].imag() * scale;
                } else {
                    V(i, place) = x[i] * scale;
                }
            }
        }
    }

private:
    /// Sets the vector's last elements, of this size, and returns its eigenvalue.
    X start(Index v, Index place, R size) const
    {
        const Matrix<const T>& S = group_.A;
        if constexpr (columns == 2) {
            const R b = S(place - 1, place);
            const R c = S(place, place - 1);
            const R im = imaginary_part(S, place - 1);
            const bool is_b_larger = std::abs(b) >= std::abs(c);
            group_.vectors(v, place - 1) = (is_b_larger ? 1 : -im / c) * size;
            group_.vectors(v, place) = {0, (is_b_larger ? im / b : 1) * size};
            return {S(place, place), im};
        } else {
            group_.vectors(v, place) = size;
            return S.value(place, place);
        }
    }

    void solve(Span elements) const
    {
        const Matrix<const T>& S = group_.A;
        if (elements.size() <= block_size(16, 2, 4)) {
            if constexpr (columns == 2) {
                kernels_.substitute_complex(group_, elements);
            } else {
                kernels_.substitute(group_, elements);
            }
            return;
        }
        Index middle = elements.first + round_up(elements.size() / 2, elements.size() > 16 ? 8 : 1);
        middle += order_before(S, middle + 1) - 1;
        solve({middle, elements.end});

        // A product takes the parts of complex vectors of a real matrix as real vectors.
        const Matrix<X>& vectors = group_.vectors;
        const Matrix<T> all = column_major(reinterpret_cast<T*>(vectors.data), places_.size * columns,
                                           vectors.cols, vectors.col_stride * columns);
        const Matrix<T> known = all.col_range(middle, elements.end - middle);
        const Matrix<T> rest = all.col_range(elements.first, middle - elements.first);
        const Matrix<const T> coupling = S.block(elements.first, middle, rest.cols, known.cols).transposed();
        if (S.row_stride < 0) {
            blas::gemm(T(-1), known.cols_reversed(), reversed(coupling), T(1), rest.cols_reversed());
        } else {
            blas::gemm(T(-1), known, coupling, T(1), rest);
        }
        solve({elements.first, middle});
    }

    const kernels::NonsymmetricKernels<T>& kernels_ = kernels::family<kernels::NonsymmetricKernels<T>>();
    Vector<const Index> places_;
    kernels::EigenvectorGroup<T, X> group_;
};

/// Writes the upper triangle of V, and the zero under the diagonal in each pair.
template <class T>
void find_triangle(const Matrix<const T>& S, Real<T> norm, const Matrix<T>& V, T* memory)
{
    const Index n = S.cols;
    // The places of blocks of order 1 fill the list from its start, and those of pairs from its end.
    auto* const list = reinterpret_cast<Index*>(memory);
    Index singles = 0;
    Index pairs = 0;
    for (Index k = 0; k < n; ++k) {
        if (k + 1 < n && order_before(S, k + 2) == 2) {
            list[n - ++pairs] = ++k;
        } else {
            list[singles++] = k;
        }
    }
    const Index width = group_width<T>(n);
    const Index single_groups = ceil_div(singles, width);
    const Index groups = single_groups + ceil_div(pairs, width / 2);
    // The longest vectors come first.
    const auto group_of = [](Vector<const Index> places, Index size, Index number) {
        const Index end = places.size - number * size;
        return places.segment(std::max<Index>(end - size, 0), std::min(size, end));
    };
    const double time = blas::product_time<T>(static_cast<double>(n * n) * static_cast<double>(n + 240) / 4);
    for_each_task(
        groups, is_worth_sharing<T>(n) ? time : 0, Vector<T>{memory + lists_size<T>(n), group_size<T>(n), 1},
        [&](Index g, T* own) {
            if (g < single_groups) {
                GroupSolver<T, T>(S, norm, group_of({list, singles, 1}, width, g), own).solve_into(V);
            } else if constexpr (!is_complex<T>) {
                const auto places = group_of({list + n - 1, pairs, -1}, width / 2, g - single_groups);
                GroupSolver<T, std::complex<T>>(S, norm, places, own).solve_into(V);
            }
        });
}

} // namespace

template <class T>
Index eigenvectors_size(Index order, bool transforms)
{
    return lists_size<T>(order) + group_size<T>(order) + (transforms ? order * order : 0);
}

template <class T>
void find_eigenvectors(const ConstMatrix<T>& S, Real<T> norm, Hand hand, bool transforms, const Matrix<T>& V,
                       T* memory)
{
    const Index n = S.cols;
    const Matrix<T> X = transforms ? column_major(memory + eigenvectors_size<T>(n, false), n, n, n) : V;
    for (Index j = 0; !transforms && j < n; ++j) {
        std::fill_n(&X(0, j), n, T(0));
    }
    if (hand == Hand::Right) {
        find_triangle<T>(S, norm, X, memory);
    } else {
        find_triangle<T>(reversed(S.adjoint()), norm, reversed(X), memory);
    }
    if (transforms) {
        blas::trmm(hand == Hand::Right ? Uplo::Lower : Uplo::Upper, Diag::NonUnit, T(1), X.transposed(),
                   V.transposed());
    }
}

template <class T>
void normalize_by_largest(const ConstMatrix<T>& S, const Matrix<T>& V)
{
    for (Index end = S.cols; end > 0; end -= order_before(S, end)) {
        const Matrix<T> x = V.col_range(end - order_before(S, end), order_before(S, end));
        Real<T> largest = 0;
        for (Index i = 0; i < x.rows; ++i) {
            largest = std::max(largest, abs1(x(i, 0)) + (x.cols == 2 ? abs1(x(i, 1)) : 0));
        }
        for (Index j = 0; j < x.cols && largest > 0; ++j) {
            blas::scal(T(1 / largest), x.col(j));
        }
    }
}

MORSE_FOR_ALL_SCALARS(eigenvectors_size);
MORSE_FOR_ALL_SCALARS(find_eigenvectors);
MORSE_FOR_ALL_SCALARS(normalize_by_largest);

} // namespace morse::spectral::nonsymmetric
