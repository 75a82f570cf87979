#include "sparse/krylov/small.hpp"

#include "blas/level3.hpp"

extern "C" {
void dsyevd_(const char* jobz, const char* uplo, const int* n, double* A, const int* lda, double* w,
             double* work, const int* lwork, int* iwork, const int* liwork, int* info, std::size_t,
             std::size_t);
void zheevd_(const char* jobz, const char* uplo, const int* n, morse::ComplexDouble* A, const int* lda,
             double* w, morse::ComplexDouble* work, const int* lwork, double* rwork, const int* lrwork,
             int* iwork, const int* liwork, int* info, std::size_t, std::size_t);
}

namespace morse::sparse {

bool Small::is_finite() const
{
    return std::ranges::all_of(elements_, [](ComplexDouble x) {
        return sparse::is_finite({x.real(), x.imag()});
    });
}

void copy(const SmallView& from, const SmallView& to)
{
    for (Index j = 0; j < from.cols; ++j) {
        for (Index i = 0; i < from.rows; ++i) {
            to(i, j) = from.value(i, j);
        }
    }
}

Small product(const SmallView& A, const SmallView& B, double factor)
{
    Small C(A.rows, B.cols);
    blas::gemm<ComplexDouble>(factor, A, B, 0, C.view());
    return C;
}

Basis orthonormal_basis(const SmallView& G, const SmallView& lengths, double negligible)
{
    // Cholesky's factorization with pivoting, whose rows stay where they are.
    const Index m = G.rows;
    Small L(m, m);
    Array<double> left(m);
    std::vector<Index> order;
    for (Index i = 0; i < m; ++i) {
        left[i] = lengths(i, i).real() > 0 ? G(i, i).real() / lengths(i, i).real() : 0;
    }
    double least_pivot = 1;
    for (Index k = 0; k < m; ++k) {
        const Index p = std::max_element(left.begin(), left.end()) - left.begin();
        if (left[p] <= negligible) {
            break;
        }
        least_pivot = std::min(least_pivot, left[p]);
        order.push_back(p);
        const SmallView column = L.view().col_range(k, 1);
        copy(G.col_range(p, 1), column);
        blas::gemm<ComplexDouble>(-1, L.view().col_range(0, k), L.view().block(p, 0, 1, k).adjoint(), 1,
                                  column);
        const double root = std::sqrt(left[p] * lengths(p, p).real());
        for (Index i = 0; i < m; ++i) {
            L(i, k) /= root;
            left[i] -= left[i] > 0 ? std::norm(L(i, k)) / lengths(i, i).real() : 0;
        }
        L(p, k) = root;
        left[p] = 0;
    }

    const Index rank = std::ssize(order);
    Small triangle(rank, rank);
    Small inverse(rank, rank);
    for (Index k = 0; const Index p : order) {
        copy(L.view().block(p, 0, 1, rank), triangle.view().row_range(k, 1));
        inverse(k, k) = 1;
        ++k;
    }
    blas::trsm<ComplexDouble>(Uplo::Upper, Diag::NonUnit, 1, triangle.view().adjoint(), inverse.view());
    Basis basis{Small(m, rank), least_pivot};
    for (Index k = 0; const Index p : order) {
        copy(inverse.view().row_range(k++, 1), basis.coefficients.view().row_range(p, 1));
    }
    return basis;
}

std::vector<double> diagonalize(Small& H, bool is_complex)
{
    const int n = static_cast<int>(H.rows);
    const int size = 2 * n * n + 70 * n + 1;
    const int integers = 5 * n + 3;
    std::vector<double> values(static_cast<std::size_t>(n));
    Array<double> reals(size);
    Array<int> iwork(integers);
    ComplexDouble* const elements = H.view().data;
    int info = 0;
    if (is_complex) {
        Array<ComplexDouble> work(size);
        zheevd_("V", "U", &n, elements, &n, values.data(), work.data(), &size, reals.data(), &size,
                iwork.data(), &integers, &info, 1, 1);
    } else {
        Array<double> A(H.rows * H.rows);
        std::transform(elements, elements + A.size(), A.data(), [](ComplexDouble x) { return x.real(); });
        dsyevd_("V", "U", &n, A.data(), &n, values.data(), reals.data(), &size, iwork.data(), &integers,
                &info, 1, 1);
        std::copy(A.begin(), A.end(), elements);
    }
    if (info != 0) {
        throw failure(Status::NotFinite, "the projected eigenproblem has no solution in range");
    }
    return values;
}

Small gram(Recorder& recorder, const Columns& X, const Columns& Y, const Columns& Z)
{
    Small G(X.count, Y.count + Z.count);
    if (!G.view().empty()) {
        recorder.settled().gram(X, Y, Z, G.view().data);
    }
    if (!G.is_finite()) {
        throw failure(Status::NotFinite, "NaN or Inf arose in the iteration");
    }
    return G;
}

void mix(Recorder& recorder, const Columns& X, const Small& C, const Columns& Y, bool adds)
{
    if (!C.view().empty()) {
        recorder.settled().mix(X, C.view().data, {Y.data, C.cols}, adds);
    }
}

} // namespace morse::sparse
