// LAPACK's solvers in band, tridiagonal and packed storage.
// LAPACKE's row-major bands are not laid out as those of CBLAS, so they count as missing.
#include "problem.hpp"
#include "routines.hpp"

#include <numeric>

namespace bench {
namespace {

/// Undoes gbtrf's eliminations and interchanges, or is the transpose or adjoint of that.
Operator multipliers(const Matrix* LU, const int* pivots, char trans = 'N')
{
    const Index n = LU->shape.rows;
    return {n, [=](Probe x) {
                for (Index step = 0; step < n; ++step) {
                    const Index j = trans == 'N' ? n - 1 - step : step;
                    const Index p = std::clamp<Index>(pivots[j] - 1, j, n - 1);
                    std::swap(x[j], x[trans == 'N' ? j : p]);
                    for (Index i = j + 1; i < std::min(n, j + LU->shape.below + 1); ++i) {
                        const Complex l = trans == 'C' ? std::conj(LU->after(i, j)) : LU->after(i, j);
                        const auto [to, from] = trans == 'N' ? std::pair{i, j} : std::pair{j, i};
                        x[to] = x[to] + times(l, x[from]);
                    }
                    std::swap(x[j], x[trans == 'N' ? p : j]);
                }
                return x;
            }};
}

void gbtrs(Problem& p)
{
    const Flag trans = p.trans();
    const Index n = p.size();
    const Index kl = p.size();
    const Index ku = p.size();
    const Index nrhs = p.size();
    if (p.is_row_major()) {
        return;
    }
    const Matrix* LU = p.dominant({n, n, kl, kl + ku, Storage::Band});
    const Matrix* B = written(p.matrix(n, nrhs));
    int* pivots = p.integers(n);
    for (Index j = 0; j < n; ++j) {
        pivots[j] = static_cast<int>(j + 1 + p.random.below(std::min(n - j, kl + 1)));
    }
    p.call_with_info({trans, n, kl, ku, nrhs, LU, pivots, B}, product(n, 2 * kl + ku, nrhs));
    const Operator L = multipliers(LU, pivots, trans.letter);
    const Operator U = before(*LU).triangle('U').op(trans.letter);
    p.expect((trans.letter == 'N' ? L * U : U * L) * after(*B).op(), before(*B).op());
}

void gbsv(Problem& p)
{
    const Index n = p.size();
    const Index kl = p.size();
    const Index ku = p.size();
    const Index nrhs = p.size();
    if (p.is_row_major()) {
        return;
    }
    const Matrix* A = written(p.matrix({n, n, kl, kl + ku, Storage::Band}));
    // The condition of a lopsided random band grows exponentially with its order. So each column gets one
    // large element, in a row of its own that is drawn within the band, and most steps interchange rows.
    const Index block = std::min(kl, ku) + 1;
    std::vector<Index> rows(static_cast<std::size_t>(n));
    std::iota(rows.begin(), rows.end(), 0);
    for (Index j = 0; j < n; ++j) {
        std::swap(rows[j], rows[j + p.random.below(std::min(n - j, block - j % block))]);
        A->set(rows[j], j, A->before(rows[j], j) + 2.0 + 2 * std::sqrt(static_cast<double>(kl + ku)));
    }
    const Matrix* B = written(p.matrix(n, nrhs));
    const int* pivots = p.integers(n);
    p.call_with_info({n, kl, ku, nrhs, A, pivots, B},
                     product(n, kl, kl + ku) + product(n, 2 * kl + ku, nrhs));
    View input = before(*A);
    input.shape.above = ku;
    const Operator LU = multipliers(A, pivots) * after(*A).triangle('U').op();
    p.expect(LU, input.op());
    p.expect(LU * after(*B).op(), before(*B).op());
}

/// pbtrs, or with `Factors` pbsv.
template <bool Factors>
void pbsv(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index kd = p.size();
    const Index nrhs = p.size();
    if (p.is_row_major()) {
        return;
    }
    Matrix* A = p.dominant(half(n, uplo, Symmetry::Hermitian, Storage::Band, kd));
    const Matrix* B = written(p.matrix(n, nrhs));
    p.call_with_info({uplo, n, kd, nrhs, Factors ? written(A) : A, B},
                     (Factors ? product(n, kd, kd + 1) / 2 : 0) + product(n, 2 * kd + 1, nrhs));
    if (Factors) {
        p.expect(cholesky_product(after(*A), uplo), before(*A).op());
    }
    p.expect((Factors ? before(*A).op() : cholesky_product(before(*A), uplo)) * after(*B).op(),
             before(*B).op());
}

void pptrf(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Matrix* A = written(p.dominant(half(n, uplo, Symmetry::Hermitian, Storage::Packed)));
    p.call_with_info({uplo, n, A}, product(n, n, n) / 6);
    p.expect(cholesky_product(after(*A), uplo), before(*A).op());
}

void ppsv(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = written(p.dominant(half(n, uplo, Symmetry::Hermitian, Storage::Packed)));
    const Matrix* B = written(p.matrix(n, nrhs));
    p.call_with_info({uplo, n, nrhs, A, B}, product(n, n, n) / 6 + product(n, n, nrhs));
    p.expect(before(*A).op() * after(*B).op(), before(*B).op());
}

/// gtsv, or with `IsDefinite` ptsv, on a matrix with a dominant diagonal.
template <bool IsDefinite>
void gtsv(Problem& p)
{
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* d = written(p.array(n, IsDefinite ? p.precision.real() : p.precision));
    const Matrix* lower = written(p.array(n, p.precision));
    const Matrix* upper = IsDefinite ? lower : written(p.array(n, p.precision));
    for (Index i = 0; i < n; ++i) {
        d->set(i, 0, d->before(i) + 5.0);
    }
    const Matrix* B = written(p.matrix(n, nrhs));
    p.call_with_info(IsDefinite ? std::vector<Argument>{n, nrhs, Bare{d}, Bare{lower}, B}
                                : std::vector<Argument>{n, nrhs, Bare{lower}, Bare{d}, Bare{upper}, B},
                     product(n, 2 + 3 * nrhs));
    const Operator A{n, [=](const Probe& x) {
                         Probe y(x.size());
                         for (Index i = 0; i < n; ++i) {
                             y[i] = times(d->before(i), x[i]);
                             if (i > 0) {
                                 const Complex above = upper->before(i - 1);
                                 y[i] = y[i] + times(lower->before(i - 1), x[i - 1]);
                                 y[i - 1] = y[i - 1] + times(IsDefinite ? std::conj(above) : above, x[i]);
                             }
                         }
                         return y;
                     }};
    p.expect(A * after(*B).op(), before(*B).op());
}

} // namespace

Family compact_solvers()
{
    return {"lapack",
            {
                {"gbsv", "sdcz", "nwwr", "", gbsv},
                {"pbsv", "sdcz", "nwr", "LU", pbsv<true>},
                {"gbtrs", "sdcz", "nwwr", "NTC", gbtrs},
                {"pbtrs", "sdcz", "nwr", "LU", pbsv<false>},
                {"gtsv", "sdcz", "nr", "", gtsv<false>},
                {"ptsv", "sdcz", "nr", "", gtsv<true>},
                {"pptrf", "sdcz", "n", "LU", pptrf},
                {"ppsv", "sdcz", "nr", "LU", ppsv},
            }};
}

} // namespace bench
