// Checks of the dense linear solvers.
#include "support/indefinite_factors.hpp"
#include "support/residuals.hpp"

namespace morse::test {
namespace {

void swap_rows(Dense& A, int first, int second)
{
    for (int j = 0; j < A.columns() && first != second; ++j) {
        std::swap(A(first, j), A(second, j));
    }
}

void cholesky(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const Dense half = positive_definite(trial, uplo.letter, n);
    const Dense B = fractions(trial, n, shape.k);
    const Operand a = trial.place(half, Role::Update);
    const Operand b = trial.place(B, Role::Update);
    require_success(trial, name == "?posv" ? trial.call_lapack(name, uplo.spelled, n, shape.k, a, a.stride(),
                                                               b, b.stride())
                                           : trial.call_lapack(name, uplo.spelled, n, a, a.stride()));
    const Dense A = mirrored('C', half);
    const Dense factor = trial.result(a);
    const Dense adjoint = op('C', factor);
    require_product(trial, A, uplo.letter == 'L' ? factor : adjoint, uplo.letter == 'L' ? adjoint : factor);
    bool is_positive = true;
    for (int i = 0; i < n; ++i) {
        is_positive = is_positive && factor(i, i).real() > 0 && factor(i, i).imag() == 0;
    }
    trial.require(is_positive, "the diagonal is not real and positive");
    if (name == "?potrf") {
        const Operand f = trial.place(factor, Role::Input);
        require_success(trial,
                        trial.call_lapack("?potrs", uplo.spelled, n, shape.k, f, f.stride(), b, b.stride()));
    }
    require_solution(trial, A, trial.result(b), B);
}

void getrf(Trial& trial, const std::string& name, Shape shape)
{
    const Dense A = fractions(trial, shape.m, shape.n);
    const Operand a = trial.place(A, Role::Update);
    const Pivots ipiv(std::min(shape.m, shape.n));
    require_success(trial, trial.call_lapack(name, shape.m, shape.n, a, a.stride(), ipiv));
    check_lu(trial, A, trial.result(a), ipiv);
}

/// gesv, and then getrs with its factors.
void gesv(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag trans = trial.trans();
    const Dense A = fractions(trial, n, n);
    const Dense B = fractions(trial, n, shape.k);
    const Operand a = trial.place(A, Role::Update);
    const Operand b = trial.place(B, Role::Update);
    const Pivots ipiv(n);
    require_success(trial, trial.call_lapack(name, n, shape.k, a, a.stride(), ipiv, b, b.stride()));
    const Dense LU = trial.result(a);
    check_lu(trial, A, LU, ipiv);
    require_solution(trial, A, trial.result(b), B);

    ipiv.make_read_only();
    const Operand lu = trial.place(LU, Role::Input);
    const Operand c = trial.place(B, Role::Update);
    require_success(
        trial, trial.call_lapack("?getrs", trans.spelled, n, shape.k, lu, lu.stride(), ipiv, c, c.stride()));
    require_solution(trial, op(trans.letter, A), trial.result(c), B);
}

/// sysv, or sytrf and then sytrs. The size of the diagonal decides which kinds of pivot are common.
void indefinite(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const std::string stem = name.substr(0, 3);
    const char trans = stem == "?he" ? 'C' : 'T';
    Dense half = fractions(trial, n, n, triangle(uplo.letter));
    const double diagonal = trial.random().among({0x1p-10, 1.0, 1.0, 8.0});
    for (int i = 0; i < n; ++i) {
        half(i, i) *= diagonal;
    }
    const Dense A = mirrored(trans, half);
    const Dense B = fractions(trial, n, shape.k);
    const Operand a =
        trial.place(half, Role::Update, {.diagonal = trans == 'C' ? Diagonal::RealPart : Diagonal::Whole});
    const Operand b = trial.place(B, Role::Update);
    const Pivots ipiv(n);
    const bool is_driver = trial.random().one_in(2);
    if (is_driver) {
        call_with_work(trial, name, 1, uplo.spelled, n, shape.k, a, a.stride(), ipiv, b, b.stride());
    } else {
        call_with_work(trial, stem + "trf", 1, uplo.spelled, n, a, a.stride(), ipiv);
    }
    const IndefiniteFactors F{uplo.letter, trans, trial.result(a), {ipiv.data(), ipiv.data() + n}};
    if (!F.are_well_formed()) {
        trial.require(false, "the pivots are malformed");
        return;
    }
    const Dense probes = random_signs(trial, n);
    require_solution(trial, A, probes, F.times(probes));
    if (!is_driver) {
        ipiv.make_read_only();
        const Operand f = trial.place(F.factors, Role::Input);
        require_success(trial, trial.call_lapack(stem + "trs", uplo.spelled, n, shape.k, f, f.stride(), ipiv,
                                                 b, b.stride()));
    }
    require_solution(trial, A, trial.result(b), B);
}

void laswp(Trial& trial, const std::string& name, Shape shape)
{
    const int m = std::max(1, shape.m);
    Dense A = trial.matrix(m, shape.n);
    const int k1 = trial.random().one_in(2) ? 1 : trial.random().between(1, m);
    const int k2 = trial.random().one_in(2) ? m : trial.random().between(k1, m);
    const int incx = trial.random().among({1, 1, -1, 2, -2, 0});
    const auto entry = [&](int k) { return k1 - 1 + (k - k1) * std::abs(incx); };
    const Pivots ipiv(entry(k2) + 1);
    for (int k = k1; k <= k2; ++k) {
        ipiv[entry(k)] = trial.random().between(1, m);
    }
    ipiv.make_read_only();
    const Operand a = trial.place(A, Role::Update);
    trial.call_lapack(name, shape.n, a, a.stride(), k1, k2, ipiv, incx);
    for (int step = 0; step <= k2 - k1 && incx != 0; ++step) {
        const int k = incx > 0 ? k1 + step : k2 - step;
        swap_rows(A, k - 1, ipiv[entry(k)] - 1);
    }
    trial.compare(trial.result(a), A);
}

} // namespace

Dense positive_definite(Trial& trial, char uplo, int n)
{
    Dense A = fractions(trial, n, n, triangle(uplo));
    // The spectrum of the random part ends near 1.7 sqrt(n), so this is definite without hiding that part.
    for (int i = 0; i < n; ++i) {
        A(i, i) = std::ceil(3 * std::sqrt(n)) + trial.random().between(1, 8) / 8.0;
    }
    return A;
}

void check_lu(Trial& trial, const Dense& A, const Dense& LU, const Pivots& ipiv)
{
    const int steps = ipiv.size();
    if (!ipiv.are_in_range(A.rows())) {
        trial.require(false, "a pivot is out of range");
        return;
    }
    Dense permuted = A;
    for (int j = 0; j < A.columns(); ++j) {
        for (int i = 0; i < steps; ++i) {
            std::swap(permuted(i, j), permuted(ipiv[i] - 1, j));
        }
    }
    const Dense L = with_unit_diagonal(block(LU, 0, 0, A.rows(), steps, triangle('L')));
    require_product(trial, permuted, L, block(LU, 0, 0, steps, A.columns(), triangle('U')));

    // Complex pivots are the largest by abs1, which bounds the modulus of a multiplier by sqrt(2).
    const double most = (trial.precision().is_complex() ? 2 : 1) * (1 + 8 * trial.precision().epsilon());
    bool is_bounded = true;
    L.for_each(
        [&](int i, int j) { is_bounded = is_bounded && times(L(i, j), std::conj(L(i, j))).real() <= most; });
    trial.require(is_bounded, "a pivot was not the largest of its column");
}

std::vector<Routine> lapack_routines()
{
    return {
        {"?potrf", "sdcz", cholesky}, {"?posv", "sdcz", cholesky}, {"?getrf", "sdcz", getrf},
        {"?gesv", "sdcz", gesv},      {"?laswp", "sdcz", laswp},   {"?sysv", "sdcz", indefinite},
        {"?hesv", "cz", indefinite},
    };
}

} // namespace morse::test
