// gemm and its symmetric kin, each as one or two general products.
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"

namespace morse::blas {
namespace {

using kernels::Shape;

template <class T>
void compute(const Product<T>& product)
{
    if (product.C.empty()) {
        return;
    }
    if (product.alpha == T(0) || product.depth() == 0) {
        scale(product.beta, product.C, product.shape);
    } else {
        multiply(product);
    }
}

template <class T>
MORSE_INLINE void compute(T alpha, const Matrix<const T>& A, const Matrix<const T>& B, T beta,
                          const Matrix<T>& C, const Shape& shape)
{
    if (C.empty() || alpha == T(0) || A.cols == 0 || !multiply_if_small(alpha, A, B, beta, C, shape)) {
        compute<T>({alpha, {A}, {B.transposed()}, beta, C, shape});
    }
}

template <class T>
void drop_imaginary_diagonal(Symmetry symmetry, const Matrix<T>& C)
{
    for (Index i = 0; is_complex<T> && symmetry == Symmetry::Hermitian && i < C.rows; ++i) {
        C(i, i) = std::real(C(i, i));
    }
}

/// Runs `update` on a matrix whose diagonal, if Hermitian, counts as real and ends so.
template <class T, class Update>
void update_symmetric(Symmetry symmetry, T alpha, Index depth, T beta, const Matrix<T>& C,
                      const Update& update)
{
    if (beta == T(1) && (alpha == T(0) || depth == 0)) {
        return;
    }
    if (beta != T(0)) {
        drop_imaginary_diagonal(symmetry, C);
    }
    update();
    drop_imaginary_diagonal(symmetry, C);
}

template <class T>
Matrix<const T> mirrored(Symmetry symmetry, const Matrix<const T>& A)
{
    return symmetry == Symmetry::Hermitian ? A.conjugated() : A;
}

/// syr2k by a single product, where two would cost up to twice as much. Returns false when they would not.
template <class T>
bool syr2k_in_one_product(Symmetry symmetry, Uplo uplo, T alpha, const Matrix<const T>& A,
                          const Matrix<const T>& B, T beta, const Matrix<T>& C)
{
    const Index n = A.rows;
    const Index k = A.cols;
    const bool is_hermitian = symmetry == Symmetry::Hermitian;
    const bool is_small = n <= kernels::table<T>().product.tile_rows && k >= n / 2;
    const bool is_shallow = k <= 32 && n >= 16 * k;
    if (alpha == T(0) || A.empty() || !(is_small || is_shallow)) {
        return false;
    }
    const Scratch<T> memory(is_small ? n * n : 4 * n * k);
    if (memory && is_small) {
        // A triangle this small costs as much as the square, whose mirror image is the second product.
        const Matrix<T> W = column_major(memory.data(), n, n, n);
        gemm(alpha, A, mirrored(symmetry, B).transposed(), T(0), W);
        add_to(beta, C, Shape::triangle(uplo),
               [&](Index i, Index j) { return W(i, j) + conjugate_if(is_hermitian, W(j, i)); });
    } else if (memory) {
        // C is what takes the time, so it is passed over once, with the factors side by side.
        const Matrix<T> X = column_major(memory.data(), n, 2 * k, n);
        const Matrix<T> Y = column_major(memory.data() + 2 * n * k, n, 2 * k, n);
        for (Index p = 0; p < k; ++p) {
            for (Index i = 0; i < n; ++i) {
                X(i, p) = Y(i, k + p) = A.value(i, p);
                X(i, k + p) = Y(i, p) = conjugate_if(is_hermitian, alpha) * B.value(i, p);
            }
        }
        gemmt(uplo, T(1), X, mirrored<T>(symmetry, Y).transposed(), beta, C);
    }
    return static_cast<bool>(memory);
}

/// A tiny symmetric matrix is cheaper to write out whole than to pack. Returns false for any other.
template <class T>
__attribute__((noinline)) bool symm_if_tiny(Symmetry symmetry, Uplo uplo, T alpha, const Matrix<const T>& A,
                                            const Matrix<const T>& B, T beta, const Matrix<T>& C)
{
    constexpr Index largest_order = 24;
    const Index n = A.rows;
    if (n > largest_order || alpha == T(0)) {
        return false;
    }
    StackBuffer<T, largest_order * largest_order> buffer;
    const Matrix<T> whole = column_major(buffer.data(), n, n, n);
    const bool is_hermitian = symmetry == Symmetry::Hermitian;
    for (Index j = 0; j < n; ++j) {
        whole(j, j) = is_hermitian ? T(std::real(A(j, j))) : A(j, j);
        for (Index i = uplo == Uplo::Lower ? j + 1 : 0, end = uplo == Uplo::Lower ? n : j; i < end; ++i) {
            const T element = A.value(i, j);
            whole(i, j) = element;
            whole(j, i) = conjugate_if(is_hermitian, element);
        }
    }
    gemm(alpha, whole, B, beta, C);
    return true;
}

} // namespace

template <class T>
void gemm(T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C)
{
    compute(alpha, A, B, beta, C, {});
}

template <class T>
void gemmt(Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C)
{
    compute(alpha, A, B, beta, C, Shape::triangle(uplo));
}

template <class T>
void symm(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta,
          const Matrix<T>& C)
{
    if (!symm_if_tiny(symmetry, uplo, alpha, A, B, beta, C)) {
        compute<T>({alpha, {A, Shape::triangle(uplo), symmetry}, {B.transposed()}, beta, C});
    }
}

template <class T>
void syrk(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, T beta, const Matrix<T>& C)
{
    update_symmetric(symmetry, alpha, A.cols, beta, C,
                     [&] { gemmt(uplo, alpha, A, mirrored(symmetry, A).transposed(), beta, C); });
}

template <class T>
void syr2k(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta,
           const Matrix<T>& C)
{
    update_symmetric(symmetry, alpha, A.cols, beta, C, [&] {
        if (syr2k_in_one_product(symmetry, uplo, alpha, A, B, beta, C)) {
            return;
        }
        gemmt(uplo, alpha, A, mirrored(symmetry, B).transposed(), beta, C);
        gemmt(uplo, conjugate_if(symmetry == Symmetry::Hermitian, alpha), B,
              mirrored(symmetry, A).transposed(), T(1), C);
    });
}

MORSE_FOR_ALL_SCALARS(gemm);
MORSE_FOR_ALL_SCALARS(gemmt);
MORSE_FOR_ALL_SCALARS(symm);
MORSE_FOR_ALL_SCALARS(syrk);
MORSE_FOR_ALL_SCALARS(syr2k);

} // namespace morse::blas
