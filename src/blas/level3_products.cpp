// gemm and its symmetric kin, each as one or two general products.
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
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

/// A long product with hardly any rows or columns is level 1 or 2 work. Returns false for any other.
template <class T>
bool multiply_as_vectors(T alpha, const Matrix<const T>& A, const Matrix<const T>& B, T beta,
                         const Matrix<T>& C, const Shape& shape)
{
    if (C.rows * C.cols <= (shape.is_triangle ? 16 : 9) && A.col_stride == 1 && B.row_stride == 1 &&
        A.cols <= 1 << 14) {
        add_to(beta, C, shape, [&](Index i, Index j) {
            T sum;
            (A.conj == B.conj ? dot<T> : dotc<T>)(A.row(i), B.col(j), sum);
            return alpha * conjugate_if(B.conj, sum);
        });
    } else if (C.cols == 1 && !B.conj && !shape.is_triangle) {
        gemv(alpha, A, B.col(0), beta, C.col(0));
    } else if (C.rows == 1 && !A.conj && !shape.is_triangle) {
        gemv(alpha, B.transposed(), A.row(0), beta, C.row(0));
    } else {
        return false;
    }
    return true;
}

template <class T>
MORSE_INLINE void compute(T alpha, const Matrix<const T>& A, const Matrix<const T>& B, T beta,
                          const Matrix<T>& C, const Shape& shape)
{
    const bool is_done = !C.empty() && alpha != T(0) && A.cols > 0 &&
                         (A.cols <= small_depth ? multiply_if_small(alpha, A, B, beta, C, shape)
                                                : multiply_as_vectors(alpha, A, B, beta, C, shape));
    if (!is_done) {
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

/// syr2k for a C so small that its triangle costs nearly as much as the square, whose mirror image is then
/// the second product. `memory` holds two squares.
template <class T>
void syr2k_by_square(Symmetry symmetry, Uplo uplo, T alpha, const Matrix<const T>& A,
                     const Matrix<const T>& B, T beta, const Matrix<T>& C, T* memory)
{
    const Index n = C.rows;
    const bool by_rows = C.row_stride != 1;
    const Matrix<T> W = column_major(memory, n, n, n);
    gemm(alpha, A, mirrored(symmetry, B).transposed(), T(0), by_rows ? W.transposed() : W);
    const Matrix<const T> image = mirrored<T>(symmetry, W).transposed();
    const Matrix<T> target = by_rows ? C.transposed() : C;
    const Shape shape = Shape::triangle(by_rows ? flipped(uplo) : uplo);
    if (n <= 16) {
        add_to(beta, target, shape, [&](Index i, Index j) { return W(i, j) + image.value(i, j); });
        return;
    }
    const Matrix<T> sum = column_major(memory + n * n, n, n, n);
    omatcopy(T(1), image, sum);
    axpy(T(1), Vector<T>{W.data, n * n, 1}, Vector<T>{sum.data, n * n, 1});
    for (Index j = 0; j < n; ++j) {
        const Index first = shape.first_row(j, n);
        const Index count = shape.end_row(j, n) - first;
        axpby(T(1), sum.col(j).segment(first, count), beta, target.col(j).segment(first, count));
    }
}

/// syr2k for a depth so short that C takes the time: one pass, with the factors side by side.
/// `memory` holds four factors.
template <class T>
void syr2k_side_by_side(Symmetry symmetry, Uplo uplo, T alpha, const Matrix<const T>& A,
                        const Matrix<const T>& B, T beta, const Matrix<T>& C, T* memory)
{
    const Index n = A.rows;
    const Index k = A.cols;
    const Matrix<T> X = column_major(memory, n, 2 * k, n);
    const Matrix<T> Y = column_major(memory + 2 * n * k, n, 2 * k, n);
    omatcopy(T(1), A, X.col_range(0, k));
    omatcopy(conjugate_if(symmetry == Symmetry::Hermitian, alpha), B, X.col_range(k, k));
    std::copy_n(&X(0, k), n * k, Y.data);
    std::copy_n(X.data, n * k, &Y(0, k));
    gemmt(uplo, T(1), X, mirrored<T>(symmetry, Y).transposed(), beta, C);
}

/// syr2k by a single product, where two would cost up to twice as much. Returns false when they would not.
template <class T>
bool syr2k_in_one_product(Symmetry symmetry, Uplo uplo, T alpha, const Matrix<const T>& A,
                          const Matrix<const T>& B, T beta, const Matrix<T>& C)
{
    const Index n = A.rows;
    const Index k = A.cols;
    const bool is_small = n <= 160 && k >= n / 2;
    const bool is_shallow = k <= 32 && n >= 8 * k;
    if (alpha == T(0) || A.empty() || !(is_small || is_shallow)) {
        return false;
    }
    const Scratch<T> memory(is_small ? 2 * n * n : 4 * n * k);
    if (memory) {
        (is_small ? syr2k_by_square<T> : syr2k_side_by_side<T>)(symmetry, uplo, alpha, A, B, beta, C,
                                                                memory.data());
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
    if (C.cols == 1 && C.rows > small_depth && !B.conj) {
        symv(symmetry, uplo, alpha, A, B.col(0), beta, C.col(0));
    } else if (!symm_if_tiny(symmetry, uplo, alpha, A, B, beta, C)) {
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
