// How to draw the arguments of each LAPACK routine that is ours.
#include <algorithm>
#include <numeric>

#include "case.hpp"

namespace morse::test {
namespace {

constexpr int most_sides = 70;

Pattern positive()
{
    return {.rows = {}, .is_positive = true};
}

/// Large elements in rows and columns of their own, anywhere.
Pattern scattered(Case& c, int m, int n)
{
    std::vector<int> rows(std::max(m, n));
    std::iota(rows.begin(), rows.end(), 0);
    for (int i = m - 1; i > 0; --i) {
        std::swap(rows[i], rows[c.random().between(0, i)]);
    }
    return {rows};
}

/// Large elements on the diagonal, or in symmetric pairs at most `reach` from it.
Pattern paired(Case& c, int m, int n, int reach)
{
    std::vector<int> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    for (int j = 0; j < n; ++j) {
        const int i = j + c.random().between(0, reach);
        if (i < std::min(m, n) && rows[i] == i && rows[j] == j) {
            std::swap(rows[i], rows[j]);
        }
    }
    return {.rows = rows, .has_real_diagonal = c.is("he")};
}

/// Interchanges that partial pivoting might have made.
void pivots(Case& c, int n, int reach)
{
    std::vector<int> ipiv(n);
    for (int i = 0; i < n; ++i) {
        ipiv[i] = 1 + c.random().between(i, std::min(i + reach, n - 1));
    }
    c.integers(ipiv);
}

void new_pivots(Case& c, int n)
{
    c.integers(std::vector<int>(n));
}

bool solves(const Case& c)
{
    return c.is("trs") || c.is("sv");
}

int sides(Case& c)
{
    return solves(c) ? c.size(most_sides) : 0;
}

void right_hand_sides(Case& c, int n, int nrhs)
{
    if (solves(c)) {
        c.matrix(n, nrhs);
    }
}

/// What the mixed-precision solvers take after B.
void refinement(Case& c, int n, int nrhs)
{
    // Rounding may decide whether they fall back on factoring A in place.
    c.first_operand().is_compared = false;
    c.matrix(n, nrhs);
    c.work(n * std::max(nrhs, 1));
    c.work(n * (n + nrhs));
    if (c.precision().is_complex()) {
        c.work(n);
    }
    c.work(1);
}

bool is_mixed(const Case& c)
{
    return c.name().starts_with("ds") || c.name().starts_with("zc");
}

void cholesky(Case& c)
{
    c.layout();
    const char uplo = c.uplo();
    const int n = c.size();
    const int kd = c.is("pb") ? c.size(70) : 0;
    const int nrhs = sides(c);
    if (c.is("pb")) {
        c.band(n, n, uplo == 'L' ? kd : 0, uplo == 'U' ? kd : 0, positive());
    } else if (c.is("pp")) {
        c.packed(uplo, n, positive());
    } else {
        c.matrix(n, n, positive());
    }
    right_hand_sides(c, n, nrhs);
    if (is_mixed(c)) {
        refinement(c, n, nrhs);
    }
    c.info();
}

void lu(Case& c)
{
    c.layout();
    const int m = c.size();
    const int n = solves(c) ? m : c.size();
    const int nrhs = sides(c);
    c.matrix(m, n, scattered(c, m, n));
    new_pivots(c, std::min(m, n));
    right_hand_sides(c, n, nrhs);
    if (is_mixed(c)) {
        refinement(c, n, nrhs);
    }
    c.info();
}

void with_lu(Case& c)
{
    c.layout();
    if (solves(c)) {
        c.trans();
    }
    const int n = c.size();
    const int nrhs = sides(c);
    c.matrix(n, n);
    pivots(c, n, n);
    solves(c) ? c.matrix(n, nrhs) : c.work_and_length(n);
    c.info();
}

void band_lu(Case& c)
{
    if (c.is("trs")) {
        c.trans();
    }
    const int m = c.size();
    const int n = solves(c) ? m : c.size();
    const int kl = c.size(70);
    const int ku = c.size(70);
    const int nrhs = sides(c);
    c.band(m, n, kl, kl + ku, c.is("trs") ? Pattern{} : paired(c, m, n, std::min(kl, ku)));
    // The reference clears its room for fill-in below the last row too.
    Argument& ab = c.first_operand();
    const int ld = static_cast<int>(c.last().numbers[0]);
    for (int j = 0; j < n; ++j) {
        for (int row = std::max(0, kl + ku + m - j); row < kl; ++row) {
            std::fill_n(&ab.numbers[(row + j * ld) * static_cast<std::size_t>(ab.parts)], ab.parts, 0);
        }
    }
    c.is("trs") ? pivots(c, n, kl) : new_pivots(c, std::min(m, n));
    right_hand_sides(c, n, nrhs);
    c.info();
}

void gtsv(Case& c)
{
    const int n = c.size();
    // The reference writes to a first column even if there is none.
    const int nrhs = c.between(1, c.random().among({3, most_sides}));
    // Which diagonal is the heavy one decides on the interchanges.
    const bool swaps = c.random().one_in(2) && n % 2 == 0 && c.special() == Special::None;
    c.array(n - 1, 0, 0, 0.3);
    for (int i = 0; swaps && i < n; i += 2) {
        c.last().numbers[i * c.last().parts] = 3;
    }
    c.array(n, 0, 1, 1.2);
    c.array(n - 1, 0, 0, 0.3);
    for (int i = 0; swaps && i < n; i += 2) {
        c.last().numbers[i * c.last().parts] = 3;
    }
    c.matrix(n, nrhs);
    c.info();
}

void positive_tridiagonal(Case& c)
{
    if (c.is("trs") && c.precision().is_complex()) {
        c.uplo();
    }
    const int n = c.size();
    const int nrhs = sides(c);
    c.array(n, 1, 1, 2);
    c.array(n - 1, 0, 0, 0.4);
    right_hand_sides(c, n, nrhs);
    c.info();
}

void indefinite(Case& c)
{
    c.layout();
    c.uplo();
    const int n = c.size();
    const int nrhs = sides(c);
    c.matrix(n, n, paired(c, n, n, n / 2));
    new_pivots(c, n);
    right_hand_sides(c, n, nrhs);
    c.work_and_length(1);
    c.info();
}

void with_indefinite(Case& c)
{
    c.layout();
    const bool is_upper = c.uplo() == 'U';
    const int n = c.size();
    const int nrhs = sides(c);
    const Pattern blocks = paired(c, n, n, 1);
    c.matrix(n, n, blocks);
    std::vector<int> ipiv(n);
    for (int j = 0; j < n; ++j) {
        const int mate = blocks.rows[j];
        const int row = is_upper ? c.random().between(1, j + 1) : c.random().between(mate + 1, n);
        ipiv[j] = mate == j ? row : mate > j ? -row : ipiv[mate];
    }
    c.integers(ipiv);
    c.matrix(n, nrhs);
    c.info();
}

void triangular(Case& c)
{
    c.layout();
    c.uplo();
    if (solves(c)) {
        c.trans();
    }
    if (c.is("tr")) {
        c.diag();
    }
    const int n = c.size();
    const int nrhs = sides(c);
    c.matrix(n, n, c.is("lauum") ? positive() : Pattern{});
    right_hand_sides(c, n, nrhs);
    c.info();
}

void latrs(Case& c)
{
    c.uplo();
    c.trans();
    // With a unit diagonal, huge elements would leave no digit of the solution certain.
    c.letter(c.special() == Special::Huge ? "N" : "NU");
    c.letter("N");
    const int n = c.size();
    c.matrix(n, n);
    c.array(n);
    c.array(1, 1);
    c.array(n, 1);
    c.info();
}

void orthogonal_factors(Case& c)
{
    // The reference transposes too many rows of T.
    c.layout(!c.is("qrt"));
    const int m = c.size();
    const int n = c.size();
    const int k = std::min(m, n);
    if (c.is("qrt")) {
        const int nb = c.between(1, std::max(k, 1));
        c.matrix(m, n);
        c.matrix(nb, k);
        c.work(nb * n);
    } else {
        c.matrix(m, n);
        c.array(k);
        c.is("2") ? c.work(std::max(m, n)) : c.work_and_length(c.is("lq") ? m : n);
    }
    c.info();
}

void geqp3(Case& c)
{
    // The sign of a zero that pivoting brings to the diagonal would decide that of a reflection.
    c.avoid(Special::Zeros);
    const int m = c.size();
    const int n = c.size();
    c.matrix(m, n, {.rows = {}, .others = 0.1 / std::sqrt(std::max(m, n) + 1)});
    new_pivots(c, n);
    for (int j = 0; j < std::min(m, n); ++j) {
        c.last().numbers[j] = c.random().one_in(12) ? 1 : 0;
    }
    c.array(std::min(m, n));
    c.work_and_length(3 * n + 1);
    if (c.precision().is_complex()) {
        c.work(n);
    }
    c.info();
}

char adjoint_or_not(Case& c)
{
    return c.trans(c.precision().is_complex() ? "NC" : "NT");
}

void gels(Case& c)
{
    c.layout();
    adjoint_or_not(c);
    const int m = c.size();
    const int n = c.size();
    const int nrhs = c.size(most_sides);
    c.matrix(m, n);
    c.matrix(std::max(m, n), nrhs);
    c.work_and_length(std::min(m, n) + std::max(std::min(m, n), nrhs));
    c.info();
}

void form_q(Case& c)
{
    c.layout();
    const int m = c.size();
    const int n = c.is("lq") ? c.integer(m + c.random().between(0, 40)) : c.between(0, m);
    const int k = c.between(0, std::min(m, n));
    c.matrix(m, n);
    c.array(k);
    c.work_and_length(std::min(m, n));
    c.info();
}

void apply_q(Case& c)
{
    // From the right, the reference transposes m columns of A instead of n.
    c.layout(!c.is("unmlq"));
    const bool is_left = c.side() == 'L';
    adjoint_or_not(c);
    const int m = c.size();
    const int n = c.size();
    const int order = is_left ? m : n;
    const int k = c.between(0, order);
    c.is("lq") ? c.matrix(k, order) : c.matrix(order, k);
    c.array(k);
    c.matrix(m, n);
    c.work_and_length(is_left ? n : m);
    c.info();
}

void larfg(Case& c)
{
    const int n = c.size(3000);
    c.array(1);
    c.vector(n - 1, 1);
    c.array(1);
}

void larf(Case& c)
{
    const bool is_left = c.side() == 'L';
    const int m = c.size();
    const int n = c.size();
    c.vector(is_left ? m : n, 1);
    c.scalar();
    c.matrix(m, n);
    c.work(std::max(m, n));
}

void larft(Case& c)
{
    c.letter("FB");
    const bool by_columns = c.letter("CR") == 'C';
    const int n = c.size();
    const int k = c.between(std::min(n, 1), std::min(n, 70));
    c.matrix(by_columns ? n : k, by_columns ? k : n, {std::vector<int>(n, -1)});
    c.array(k);
    c.matrix(k, k);
}

void larfb(Case& c)
{
    const bool is_left = c.side() == 'L';
    adjoint_or_not(c);
    c.letter("FB");
    const bool by_columns = c.letter("CR") == 'C';
    const int m = c.size();
    const int n = c.size();
    const int order = is_left ? m : n;
    const int k = c.between(std::min(order, 1), std::min(order, 70));
    c.matrix(by_columns ? order : k, by_columns ? k : order, {std::vector<int>(order, -1)});
    c.matrix(k, k);
    c.matrix(m, n);
    c.work(std::max({m, n, 1}) * k);
    c.integer(std::max({m, n, 1}));
}

void lasr(Case& c)
{
    const bool is_left = c.side() == 'L';
    c.letter("VTB");
    c.letter("FB");
    const int m = c.size();
    const int n = c.size();
    c.array((is_left ? m : n) - 1, 1, 0, 0.7);
    c.array((is_left ? m : n) - 1, 1, 0, 0.7);
    c.matrix(m, n);
}

void laswp(Case& c)
{
    const int n = c.size();
    const int m = c.random().between(1, 90);
    c.matrix(m, n);
    const int first = c.between(1, m);
    c.between(first - 1, m);
    std::vector<int> ipiv(3 * static_cast<std::size_t>(m));
    std::generate(ipiv.begin(), ipiv.end(), [&] { return c.random().between(1, m); });
    c.integers(ipiv);
    c.between(-2, 2);
}

void copy_or_set(Case& c)
{
    c.letter("ULA");
    const int m = c.size();
    const int n = c.size();
    if (c.is("laset")) {
        c.scalar();
        c.scalar();
    } else {
        c.matrix(m, n);
    }
    c.matrix(m, n);
}

void lascl(Case& c)
{
    const char type = c.letter("GLUHBQZ");
    const int n = c.random().between(1, 60);
    const int m = type == 'B' || type == 'Q' ? n : c.random().between(1, 60);
    const int kl = c.between(0, m - 1);
    const int ku = type == 'B' || type == 'Q' ? c.integer(kl) : c.between(0, n - 1);
    c.scalar(c.random().among({-3.0, 1.0, 0x1p-120, 0x1p120}), 1);
    c.scalar(c.random().among({0.0, 1.0, 5.0}), 1);
    c.integer(m);
    c.integer(n);
    if (type == 'B' || type == 'Q' || type == 'Z') {
        c.band(m, n, type == 'Q' ? 0 : kl, type == 'Z' ? kl + ku : type == 'Q' ? ku : 0);
    } else {
        c.matrix(m, n);
    }
    c.info();
}

void norm(Case& c)
{
    c.letter("M1OIFE");
    if (!c.is("lange")) {
        c.uplo();
    }
    if (c.is("lantr")) {
        c.diag();
    }
    const int m = c.size();
    const int n = c.is("lange") || c.is("lantr") ? c.size() : m;
    c.matrix(m, n);
    c.work(std::max(m, n));
    c.returns_real();
}

void lapacke_helper(Case& c)
{
    c.layout();
    if (c.is("tr_")) {
        c.uplo();
        c.diag();
    }
    const int m = c.size();
    const int n = c.is("tr_") ? m : c.size();
    c.matrix(m, n);
    c.is("_trans") ? c.matrix(n, m) : c.returns(Type::Integer);
}

} // namespace

std::vector<Family> lapack_families()
{
    constexpr Spread loose = Spread::Loose;
    return {
        {"?potrf ?potrf2 ?potf2 ?posv ?pbtrf ?pbtf2 ?pbsv ?pptrf ?ppsv ?potri", "sdcz", cholesky, loose,
         true},
        {"?potrs ?pbtrs ?pptrs", "sdcz", cholesky, loose},
        {"?getrf ?getrf2 ?getf2 ?gesv", "sdcz", lu, loose, true},
        {"dsposv", "d", cholesky, loose, true},
        {"zcposv", "z", cholesky, loose, true},
        {"dsgesv", "d", lu, loose, true},
        {"zcgesv", "z", lu, loose, true},
        {"?getrs", "sdcz", with_lu, loose},
        {"?getri", "sdcz", with_lu, loose, true},
        {"?gbtrf ?gbtf2 ?gbsv", "sdcz", band_lu, loose, true},
        {"?gbtrs", "sdcz", band_lu, loose},
        {"?gtsv", "sdcz", gtsv, loose},
        {"?pttrf ?pttrs ?ptsv", "sdcz", positive_tridiagonal, loose},
        {"?sytrf ?sysv ?hetrf ?hesv", "sdcz", indefinite, loose},
        {"?sytrs ?hetrs", "sdcz", with_indefinite, loose},
        {"?trtri ?trtrs ?lauum", "sdcz", triangular, loose, true},
        {"?latrs", "sdcz", latrs, loose, true},
        {"?geqrf ?geqr2 ?geqrt ?gelqf ?gelq2", "sdcz", orthogonal_factors, loose},
        {"?geqp3", "sdcz", geqp3, loose},
        {"?gels", "sdcz", gels, loose},
        {"?orgqr ?orglq ?ungqr ?unglq", "sdcz", form_q, loose},
        {"?ormqr ?ormlq ?unmqr ?unmlq", "sdcz", apply_q, loose},
        {"?larfg", "sdcz", larfg, loose},
        {"?larf", "sdcz", larf, loose},
        {"?larft", "sdcz", larft, loose},
        {"?larfb", "sdcz", larfb, loose},
        {"?lasr", "sdcz", lasr},
        {"?laswp", "sdcz", laswp},
        {"?lacpy ?laset", "sdcz", copy_or_set},
        {"?lascl", "sdcz", lascl},
        {"?lange ?lansy ?lanhe ?lantr", "sdcz", norm},
        {"?ge_trans ?tr_trans ?ge_nancheck ?tr_nancheck", "sdcz", lapacke_helper},
    };
}

} // namespace morse::test
