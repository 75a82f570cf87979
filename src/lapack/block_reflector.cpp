// Blocks of reflections, formed and applied by level 3 products.
#include "lapack/householder.hpp"

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

constexpr Index leaf_order = 8;

/// A square's indices in two ranges, such that the block (outer, inner) lies in the triangle `uplo`.
struct Halves {
    Halves(Uplo uplo, Index order)
    {
        const Index half = round_up(order / 2, leaf_order);
        outer = {0, half};
        inner = {half, order - half};
        if (uplo == Uplo::Lower) {
            std::swap(outer, inner);
        }
    }

    runtime::Range outer{};
    runtime::Range inner{};
};

template <class T>
Matrix<T> part(const Matrix<T>& A, runtime::Range rows, runtime::Range cols)
{
    return A.block(rows.first, cols.first, rows.count, cols.count);
}

/// Turns a lower triangle into an upper one, and the reverse.
template <class T>
Matrix<T> reversed_if(bool condition, const Matrix<T>& A)
{
    return condition ? A.rows_reversed().cols_reversed() : A;
}

/// The triangle `uplo` of S = V^H V, beside its diagonal, where V is a unit triangle of the other kind.
template <class T>
void triangle_products(Uplo uplo, const Matrix<const T>& V, const Matrix<T>& S)
{
    if (S.rows <= leaf_order) {
        const Matrix<const T> L = reversed_if(uplo == Uplo::Lower, V);
        const Matrix<T> U = reversed_if(uplo == Uplo::Lower, S);
        for (Index j = 0; j < U.cols; ++j) {
            for (Index i = 0; i < j; ++i) {
                T sum = conjugate(L.value(j, i));
                for (Index p = j + 1; p < L.rows; ++p) {
                    sum += conjugate(L.value(p, i)) * L.value(p, j);
                }
                U(i, j) = sum;
            }
            U(j, j) = 0;
        }
        return;
    }
    const auto [outer, inner] = Halves(uplo, S.rows);
    const Matrix<const T> coupling = part(V, inner, outer);
    triangle_products(uplo, part(V, outer, outer), part(S, outer, outer));
    triangle_products(uplo, part(V, inner, inner), part(S, inner, inner));
    blas::gemmt(uplo, T(1), coupling.adjoint(), coupling, T(1), part(S, outer, outer));
    blas::omatcopy(T(1), coupling.adjoint(), part(S, outer, inner));
    blas::trmm(uplo, Diag::Unit, T(1), part(V, inner, inner).transposed(),
               part(S, outer, inner).transposed());
}

/// Replaces the products S by the factor, which is the inverse of S with 1 / tau on its diagonal.
template <class T>
void invert_products(Uplo uplo, const Vector<const T>& tau, const Matrix<T>& S)
{
    if (S.rows <= leaf_order) {
        const Matrix<T> U = reversed_if(uplo == Uplo::Lower, S);
        const Vector<const T> scales = uplo == Uplo::Lower ? tau.reversed() : tau;
        for (Index j = 0; j < U.cols; ++j) {
            for (Index i = 0; i < j; ++i) {
                T sum = 0;
                for (Index p = i; p < j; ++p) {
                    sum += U(i, p) * U(p, j);
                }
                U(i, j) = scales[j] == T(0) ? T(0) : -scales[j] * sum;
            }
            U(j, j) = scales[j];
        }
        return;
    }
    const auto [outer, inner] = Halves(uplo, S.rows);
    const Matrix<T> coupling = part(S, outer, inner);
    invert_products(uplo, tau.segment(outer.first, outer.count), part(S, outer, outer));
    invert_products(uplo, tau.segment(inner.first, inner.count), part(S, inner, inner));
    blas::trmm(uplo, Diag::NonUnit, T(-1), part(S, outer, outer), coupling);
    blas::trmm(flipped(uplo), Diag::NonUnit, T(1), part(S, inner, inner).transposed(), coupling.transposed());
}

/// C = C - W.
template <class T>
void subtract(const Matrix<T>& W, const Matrix<T>& C)
{
    const bool by_columns = C.row_stride == 1;
    for (Index i = 0; i < (by_columns ? C.cols : C.rows); ++i) {
        blas::axpy(T(-1), by_columns ? W.col(i) : W.row(i), by_columns ? C.col(i) : C.row(i));
    }
}

/// `work` may have more columns than C.
template <class T>
void apply_block(const Reflectors<T>& H, Uplo uplo, const Matrix<const T>& factor, const Matrix<T>& C,
                 const Matrix<T>& work)
{
    const Matrix<const T> V1 = H.head(H.V);
    const Matrix<const T> V2 = H.tail(H.V);
    const Matrix<T> W = work.col_range(0, C.cols);
    blas::omatcopy(T(1), H.head(C), W);
    blas::trmm(H.factor_uplo(), Diag::Unit, T(1), V1.adjoint(), work);
    blas::gemm(T(1), V2.adjoint(), H.tail(C), T(1), W);
    blas::trmm(uplo, Diag::NonUnit, T(1), factor, work);
    blas::gemm(T(-1), V2, W, T(1), H.tail(C));
    blas::trmm(flipped(H.factor_uplo()), Diag::Unit, T(1), V1, work);
    subtract(W, H.head(C));
}

} // namespace

template <class T>
void larft(const Reflectors<T>& H, const T* tau, const Matrix<T>& factor)
{
    const Uplo uplo = H.factor_uplo();
    const Matrix<const T> V2 = H.tail(H.V);
    triangle_products(uplo, H.head(H.V), factor);
    if (factor.rows > 1) {
        blas::gemmt(uplo, T(1), V2.adjoint(), V2, T(1), factor);
    }
    invert_products(uplo, {tau, factor.rows, 1}, factor);
}

template <class T>
void larfb(const Reflectors<T>& H, Uplo uplo, const ConstMatrix<T>& factor, const Matrix<T>& C,
           const Matrix<T>& work)
{
    // Each slab of columns is read twice while in cache. Only C's width decides the cuts, since a product's
    // sizes may decide its order of summation.
    constexpr Index unit = 48;
    const Index k = H.V.cols;
    const Index slabs = C.cols < 2 * unit ? 1 : round_up(ceil_div(C.cols, 4 * unit), 2);
    const int wanted = runtime::threads_for(
        blas::product_time<T>(static_cast<double>(C.rows * C.cols) * 2 * static_cast<double>(k)));
    // With few slabs, the products use the threads instead.
    runtime::parallel_for(slabs, slabs >= wanted ? wanted : 1, [&](Index slab) {
        const auto [first, count] = runtime::share(C.cols, 16, slabs, slab);
        const Matrix<T> columns = C.col_range(first, count);
        // Products run fastest when W is laid out as C is, and LAPACK's workspace is row-major.
        // A lone column gets a companion, since trmm would round it as a vector.
        if (C.row_stride == 1 || count == 1) {
            const Index width = std::max<Index>(count, 2);
            if (const Scratch<T> memory(k * width); memory) {
                std::fill_n(memory.data() + k * count, k * (width - count), T(0));
                apply_block(H, uplo, factor, columns, column_major(memory.data(), k, width, k));
                return;
            }
        }
        apply_block(H, uplo, factor, columns, work.col_range(first, count));
    });
}

MORSE_FOR_ALL_SCALARS(larft);
MORSE_FOR_ALL_SCALARS(larfb);

} // namespace morse::lapack
