// From A x = lambda B x and its kin to the standard problem, by recursion on level 3.
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "spectral/symmetric/eigen.hpp"

namespace morse::spectral {
namespace {

/// A small matrix is written out whole, for two triangular operations. Returns false for any other.
template <class T>
bool transform_if_small(bool multiplies, const Matrix<T>& A, const Matrix<const T>& L)
{
    const Index n = A.rows;
    if (n == 1) {
        const Real<T> a = std::real(A(0, 0));
        const Real<T> l = std::real(L(0, 0));
        A(0, 0) = multiplies ? a * l * l : a / l / l;
        return true;
    }
    if (n > (settings().tile_size != 0 ? settings().tile_size : 96 / parts<T>)) {
        return false;
    }
    const Index ld = round_up(n, 16);
    const Scratch<T> memory(ld * n);
    if (!memory) {
        return false;
    }
    const Matrix<T> X = column_major(memory.data(), n, n, ld);
    for (Index j = 0; j < n; ++j) {
        X(j, j) = std::real(A(j, j));
        for (Index i = j + 1; i < n; ++i) {
            X(i, j) = A(i, j);
            X(j, i) = conjugate(A(i, j));
        }
    }
    if (multiplies) {
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), L.transposed(), X.transposed());
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), L.adjoint(), X);
    } else {
        blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), L.conjugated(), X.transposed());
        blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), L, X);
    }
    for (Index j = 0; j < n; ++j) {
        A(j, j) = std::real(X(j, j));
        for (Index i = j + 1; i < n; ++i) {
            A(i, j) = X(i, j);
        }
    }
    return true;
}

} // namespace

/// The product with the smaller diagonal block is added twice, in halves, so that one Hermitian update does.
template <class T>
void sygst(bool multiplies, const Matrix<T>& A, const ConstMatrix<T>& L)
{
    const Index n = A.rows;
    if (transform_if_small(multiplies, A, L)) {
        return;
    }
    const Index smaller = n < 96 ? n / 2 : std::min(n / 96, std::max<Index>(4, n / 288)) * 48;
    const Index n1 = multiplies ? n - smaller : smaller;
    const Index n2 = n - n1;
    const Matrix<T> A11 = A.block(0, 0, n1, n1);
    const Matrix<T> A21 = A.block(n1, 0, n2, n1);
    const Matrix<T> A22 = A.block(n1, n1, n2, n2);
    const Matrix<const T> L11 = L.block(0, 0, n1, n1);
    const Matrix<const T> L21 = L.block(n1, 0, n2, n1);
    const Matrix<const T> L22 = L.block(n1, n1, n2, n2);
    constexpr Symmetry hermitian = Symmetry::Hermitian;

    sygst(multiplies, A11, L11);
    if (multiplies) {
        const auto add_half = [&] { blas::symm(hermitian, Uplo::Lower, T(0.5), A22, L21, T(1), A21); };
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), L11.transposed(), A21.transposed());
        add_half();
        blas::syr2k(hermitian, Uplo::Lower, T(1), A21.adjoint(), L21.adjoint(), T(1), A11);
        add_half();
        blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), L22.adjoint(), A21);
    } else {
        const auto subtract_half = [&] {
            blas::symm(hermitian, Uplo::Upper, T(-0.5), A11.transposed(), L21.transposed(), T(1),
                       A21.transposed());
        };
        blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), L11.conjugated(), A21.transposed());
        subtract_half();
        blas::syr2k(hermitian, Uplo::Lower, T(-1), A21, L21, T(1), A22);
        subtract_half();
        blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), L22, A21);
    }
    sygst(multiplies, A22, L22);
}

MORSE_FOR_ALL_SCALARS(sygst);

} // namespace morse::spectral
