#include "support/compact_solvers.hpp"

#include <numeric>

#include "support/residuals.hpp"

namespace morse::test {
namespace {

constexpr Storage banded{Format::Banded};

/// Requires that B is A X, where A is a band: its norm and its order say little about one row's errors.
void require_rows(Trial& trial, const Dense& A, const Dense& X, const Dense& B)
{
    const auto largest = [](const Dense& M) {
        double size = 0;
        M.for_each(
            [&](int i, int j) { size = is_finite(M(i, j)) ? std::max(size, abs1(M(i, j))) : infinity; });
        return size;
    };
    const int terms = std::min(A.columns(), A.band().lower + A.band().upper) + 1;
    const double error = largest(multiply_add(1, A, X, -1, B));
    trial.require(std::isfinite(error) &&
                      error <= 8 * terms * trial.precision().epsilon() * largest(A) * largest(X),
                  "a row is off by " + describe(Value(error)));
}

Dense cholesky_product(char uplo, const Dense& factor, const Dense& X)
{
    const Dense adjoint = op('C', factor);
    return uplo == 'L' ? product(factor, product(adjoint, X)) : product(adjoint, product(factor, X));
}

/// Narrow ones as often as wide ones, but the largest shapes are wide enough for threads.
int draw_width(Trial& trial, int most)
{
    return most >= 500 ? trial.random().between(130, 190)
                       : trial.random().between(0, std::min(most, trial.random().among({3, 8, 20, 70, 180})));
}

void gbtrf(Trial& trial, const std::string& /*name*/, Shape shape)
{
    const int n = std::min(shape.m, 700);
    const Band band{draw_width(trial, shape.n), draw_width(trial, shape.n)};
    check_gbtrf(trial, n, trial.random().one_in(3) ? std::min(shape.n, 700) : n, band, shape.k);
}

void pbtrf(Trial& trial, const std::string& /*name*/, Shape shape)
{
    check_pbtrf(trial, std::min(shape.m, 700), draw_width(trial, shape.n), shape.k);
}

void pptrf(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const Dense half = positive_definite(trial, uplo.letter, n);
    const Dense A = mirrored('C', half);
    const Dense B = fractions(trial, n, shape.k);
    const Operand a = trial.place(half, Role::Update, {Format::Packed, Diagonal::RealPart});
    const Operand b = trial.place(B, Role::Update);
    // LAPACKE's NaN check would read the poisoned imaginary parts of the diagonal.
    const std::string form = trial.interface() == Interface::Fortran ? "" : "_work";
    if (trial.random().one_in(2)) {
        require_success(trial, trial.call_lapack("?ppsv" + form, uplo.spelled, n, shape.k, a, b, b.stride()));
    } else {
        require_success(trial, trial.call_lapack(name + form, uplo.spelled, n, a));
        const Operand f = trial.place(a.values(), Role::Input, {Format::Packed});
        require_success(trial, trial.call_lapack("?pptrs", uplo.spelled, n, shape.k, f, b, b.stride()));
    }
    const Dense probes = fractions(trial, n, 2);
    require_solution(trial, A, probes, cholesky_product(uplo.letter, trial.result(a), probes));
    require_solution(trial, A, trial.result(b), B);
}

Operand place_diagonal(Trial& trial, Precision precision, const Dense& A, int row, int column)
{
    Dense x(std::max(0, A.rows() - row - column), 1);
    x.for_each([&](int i, int) { x(i) = A(i + row, i + column); });
    return {precision, x, Role::Update, strided(1), {.at_end = trial.random().one_in(2)}};
}

void gtsv(Trial& trial, const std::string& name, Shape shape)
{
    const int n = std::min(shape.m, 1100);
    const Dense A = regular_band(trial, n, n, {1, 1});
    const Dense B = fractions(trial, n, shape.k);
    const Operand dl = place_diagonal(trial, A, 1, 0);
    const Operand d = place_diagonal(trial, A, 0, 0);
    const Operand du = place_diagonal(trial, A, 0, 1);
    const Operand b = trial.place(B, Role::Update);
    require_success(trial, trial.call_lapack(name, n, shape.k, dl, d, du, b, b.stride()));
    trial.require(dl.gaps_are_intact() && d.gaps_are_intact() && du.gaps_are_intact(), "a diagonal overran");
    require_rows(trial, A, trial.result(b), B);
}

void pttrf(Trial& trial, const std::string& name, Shape shape)
{
    const int n = std::min(shape.m, 700);
    const Flag uplo = trial.uplo();
    const int below = uplo.letter == 'L' ? 1 : 0;
    const Dense half = definite_band(trial, uplo.letter, n, 1);
    const Dense B = fractions(trial, n, shape.k);
    const Operand d = place_real_diagonal(trial, half);
    const Operand e = place_diagonal(trial, half, below, 1 - below);
    const Operand b = trial.place(B, Role::Update);
    if (below == 1 && trial.random().one_in(2)) {
        require_success(trial, trial.call_lapack("?ptsv", n, shape.k, d, e, b, b.stride()));
    } else {
        require_success(trial, trial.call_lapack(name, n, d, e));
        require_success(trial,
                        trial.precision().is_complex()
                            ? trial.call_lapack("?pttrs", uplo.spelled, n, shape.k, d, e, b, b.stride())
                            : trial.call_lapack("?pttrs", n, shape.k, d, e, b, b.stride()));
    }
    trial.require(d.gaps_are_intact() && e.gaps_are_intact(), "a diagonal overran");
    require_rows(trial, mirrored('C', half), trial.result(b), B);
}

} // namespace

Dense regular_band(Trial& trial, int m, int n, Band band)
{
    Dense A = fractions(trial, m, n, band);
    const double large = 3 + 2 * std::sqrt(band.lower + band.upper);
    const int reach = std::min(band.lower, band.upper);
    std::vector<int> rows(static_cast<std::size_t>(std::min(m, n)));
    std::iota(rows.begin(), rows.end(), 0);
    for (int j = 0; j < std::min(m, n); ++j) {
        const int last = std::min(std::min(m, n) - 1, j + reach - j % (reach + 1));
        std::swap(rows.begin()[j], rows.begin()[trial.random().between(j, last)]);
        A(rows.begin()[j], j) = std::ceil(large);
    }
    return A;
}

Operand place_diagonal(Trial& trial, const Dense& A, int row, int column)
{
    return place_diagonal(trial, trial.precision(), A, row, column);
}

Operand place_real_diagonal(Trial& trial, const Dense& A)
{
    return place_diagonal(trial, {trial.precision().is_single() ? 's' : 'd'}, A, 0, 0);
}

Operand place_band(Trial& trial, const Dense& A, int room)
{
    Dense roomy(A.rows(), A.columns(), {A.band().lower, A.band().upper + room}, not_a_number);
    A.for_each([&](int i, int j) { roomy(i, j) = A(i, j); });
    return trial.place(roomy, Role::Update, banded);
}

Dense band_lu_product(const Dense& LU, const Pivots& ipiv, const Dense& X)
{
    Dense Y = product(block(LU, 0, 0, LU.rows(), LU.columns(), triangle('U', LU.band().upper)), X);
    for (int c = 0; c < Y.columns(); ++c) {
        for (int j = ipiv.size() - 1; j >= 0; --j) {
            for (int i = j + 1; i < LU.end_row(j); ++i) {
                Y(i, c) += times(LU(i, j), Y(j, c));
            }
            std::swap(Y(j, c), Y(ipiv[j] - 1, c));
        }
    }
    return Y;
}

Dense definite_band(Trial& trial, char uplo, int n, int kd)
{
    Dense A = fractions(trial, n, n, triangle(uplo, kd));
    for (int i = 0; i < n; ++i) {
        A(i, i) = std::ceil(4 * std::sqrt(kd)) + trial.random().between(1, 8) / 8.0;
    }
    return A;
}

void check_gbtrf(Trial& trial, int m, int n, Band band, int nrhs)
{
    const auto [kl, ku] = band;
    const Flag trans = trial.trans();
    const Dense A = regular_band(trial, m, n, band);
    const Operand a = place_band(trial, A, kl);
    const Pivots ipiv(std::min(m, n));
    const Dense B = fractions(trial, n, nrhs);
    const Operand x = trial.place(B, Role::Update);
    if (m == n && trial.random().one_in(2)) {
        require_success(trial,
                        trial.call_lapack("?gbsv", n, kl, ku, nrhs, a, a.stride(), ipiv, x, x.stride()));
        require_rows(trial, A, trial.result(x), B);
    } else {
        require_success(trial, trial.call_lapack("?gbtrf", m, n, kl, ku, a, a.stride(), ipiv));
    }
    if (!ipiv.are_in_range(m)) {
        trial.require(false, "a pivot is out of range");
        return;
    }
    const Dense LU = trial.result(a);
    const Dense probes = fractions(trial, n, 2);
    require_rows(trial, A, probes, band_lu_product(LU, ipiv, probes));
    if (m == n) {
        ipiv.make_read_only();
        const Operand lu = trial.place(LU, Role::Input, banded);
        const Operand b = trial.place(B, Role::Update);
        require_success(trial, trial.call_lapack("?gbtrs", trans.spelled, n, kl, ku, nrhs, lu, lu.stride(),
                                                 ipiv, b, b.stride()));
        require_rows(trial, op(trans.letter, A), trial.result(b), B);
    }
}

void check_pbtrf(Trial& trial, int n, int kd, int nrhs)
{
    const Flag uplo = trial.uplo();
    const Dense half = definite_band(trial, uplo.letter, n, kd);
    const Dense A = mirrored('C', half);
    const Operand a = trial.place(half, Role::Update, {Format::Banded, Diagonal::RealPart});
    const Dense B = fractions(trial, n, nrhs);
    const Operand b = trial.place(B, Role::Update);
    if (trial.random().one_in(2)) {
        require_success(trial,
                        trial.call_lapack("?pbsv", uplo.spelled, n, kd, nrhs, a, a.stride(), b, b.stride()));
    } else {
        require_success(trial, trial.call_lapack("?pbtrf", uplo.spelled, n, kd, a, a.stride()));
        const Operand f = trial.place(a.values(), Role::Input, banded);
        require_success(trial,
                        trial.call_lapack("?pbtrs", uplo.spelled, n, kd, nrhs, f, f.stride(), b, b.stride()));
    }
    const Dense factor = trial.result(a);
    const Dense probes = fractions(trial, n, 2);
    require_rows(trial, A, probes, cholesky_product(uplo.letter, factor, probes));
    require_rows(trial, A, trial.result(b), B);
}

std::vector<Routine> compact_solver_routines()
{
    return {
        {"?gbtrf", "sdcz", gbtrf, false}, {"?pbtrf", "sdcz", pbtrf, false}, {"?gtsv", "sdcz", gtsv, false},
        {"?pttrf", "sdcz", pttrf, false}, {"?pptrf", "sdcz", pptrf},
    };
}

} // namespace morse::test
