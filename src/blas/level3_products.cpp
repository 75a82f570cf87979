// gemm and its symmetric kin, each as one or two general products.
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"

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
    compute<T>({alpha, {A, Shape::triangle(uplo), symmetry}, {B.transposed()}, beta, C});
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
