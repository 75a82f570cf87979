#include <tuple>

#include "support/indefinite_factors.hpp"
#include "support/reflections.hpp"
#include "support/routines.hpp"

namespace morse::test {
namespace {

/// In the units of `residual`, which are stricter than those in which LAPACK's own tests allow 30.
constexpr double most_residual = 8;

Dense fractions(Trial& trial, int rows, int columns, Band band = {})
{
    return trial.matrix(rows, columns, band, Data::Fractions);
}

void require_solution(Trial& trial, const Dense& A, const Dense& X, const Dense& B)
{
    const double ratio = residual(trial.precision(), A, X, B);
    trial.require(ratio < most_residual, "the residual is " + describe(Value(ratio)));
}

void require_success(Trial& trial, int info)
{
    trial.require(info == 0, "info is " + describe(info));
}

Dense random_signs(Trial& trial, int rows)
{
    Dense probes(rows, 3);
    probes.for_each([&](int i, int j) { probes(i, j) = trial.random().among({-1, 1}); });
    return probes;
}

/// Compares A with L U on a few random vectors, which costs O(n^2).
void require_product(Trial& trial, const Dense& A, const Dense& L, const Dense& U)
{
    const Dense probes = random_signs(trial, A.columns());
    require_solution(trial, A, probes, product(L, product(U, probes)));
}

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

/// Calls a routine whose last arguments are a workspace, here of the least size allowed, and that size.
template <class... Arguments>
void call_with_work(Trial& trial, const std::string& name, int size, const Arguments&... arguments)
{
    const int lwork = std::max(size, 1);
    const Operand work = trial.place(Dense(lwork, 1), Role::Update, strided(1));
    const bool is_fortran = trial.interface() == Interface::Fortran;
    require_success(trial, trial.call_lapack(is_fortran ? name : name + "_work", arguments..., work, lwork));
    trial.require(work.gaps_are_intact() && work.values()(0).real() >= lwork, "the workspace is wrong");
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

/// Requires that X is Q B, or Q^H B, on a few random vectors.
void require_reflected(Trial& trial, const Dense& X, const Reflections& Q, char trans, const Dense& B)
{
    Dense probes(X.columns(), 2);
    probes.for_each([&](int i, int j) { probes(i, j) = trial.random().among({-1, 1}); });
    require_solution(trial, X, probes, Q.times(trans, product(B, probes)));
}

/// geqrf or gelqf, and then the routines that form and apply its Q. LQ is checked as QR of the adjoint.
void orthogonal(Trial& trial, const std::string& name, Shape shape)
{
    const bool is_lq = name == "?gelqf";
    const bool is_complex = trial.precision().is_complex();
    const auto twin = [&](const char* verb) {
        return (is_complex ? "?un" : "?or") + (verb + name.substr(3, 2));
    };
    const auto turned = [&](const Dense& X) { return op(is_lq ? 'C' : 'N', X); };
    const int m = shape.m;
    const int n = shape.n;
    const int k = std::min(m, n);
    const Dense A = fractions(trial, m, n);
    const Operand a = trial.place(turned(A), Role::Update);
    const Operand tau = trial.place(Dense(k, 1), Role::Output, strided(1));
    call_with_work(trial, name, n, is_lq ? n : m, is_lq ? m : n, a, a.stride(), tau);
    const Reflections Q{turned(trial.result(a)), trial.result(tau)};
    require_reflected(trial, A, Q, 'N', block(Q.factors, 0, 0, m, n, triangle('U')));
    trial.require(Q.loss_of_orthogonality() < most_residual * trial.precision().epsilon(),
                  "Q is not unitary");

    const Operand scalars = trial.place(Q.tau, Role::Input, strided(1));
    const int cols = std::min(m, k + shape.k);
    Dense start = fractions(trial, m, cols);
    start.for_each([&](int i, int j) { start(i, j) = j < k ? Q.factors(i, j) : start(i, j); });
    const Operand q = trial.place(turned(start), Role::Update);
    call_with_work(trial, twin("g"), cols, is_lq ? cols : m, is_lq ? m : cols, k, q, q.stride(), scalars);
    require_reflected(trial, turned(trial.result(q)), Q, 'N', Dense(m, cols, {0, 0}, 1));

    const Flag side = trial.side();
    const Flag trans = trial.trans(is_complex ? "NC" : "NT");
    const bool is_left = side.letter == 'L';
    const Dense C = fractions(trial, m, shape.k);
    const Operand v = trial.place(turned(block(Q.factors, 0, 0, m, k)), Role::Input);
    const Operand c = trial.place(op(is_left ? 'N' : 'C', C), Role::Update);
    call_with_work(trial, twin("m"), shape.k, side.spelled, trans.spelled, is_left ? m : shape.k,
                   is_left ? shape.k : m, k, v, v.stride(), scalars, c, c.stride());
    const bool is_adjoint = ((trans.letter != 'N') != is_lq) == is_left;
    require_reflected(trial, op(is_left ? 'N' : 'C', trial.result(c)), Q, is_adjoint ? 'C' : 'N', C);
}

void geqp3(Trial& trial, const std::string& name, Shape shape)
{
    const auto [m, n, fixed] =
        std::tuple{shape.m, shape.n, shape.k % 3 == 0 ? std::min(shape.n / 2, shape.k) : 0};
    const Dense A = fractions(trial, m, n);
    const Operand a = trial.place(A, Role::Update);
    const Operand tau = trial.place(Dense(std::min(m, n), 1), Role::Output, strided(1));
    const Pivots jpvt(n);
    for (int j = 0; j < n; ++j) {
        jpvt[j] = j % 2 == 1 && j / 2 < fixed ? -7 : 0;
    }
    if (trial.precision().is_complex()) {
        const Operand work = trial.place(Dense(n + 1, 1), Role::Update, strided(1));
        const Operand rwork = trial.place(Dense(n, 1), Role::Update, strided(1));
        require_success(trial,
                        trial.call_lapack(trial.interface() == Interface::Fortran ? name : name + "_work", m,
                                          n, a, a.stride(), jpvt, tau, work, n + 1, rwork));
    } else {
        call_with_work(trial, name, m > 0 ? 3 * n + 1 : 1, m, n, a, a.stride(), jpvt, tau);
    }
    std::vector<int> sorted(jpvt.data(), jpvt.data() + n);
    std::sort(sorted.begin(), sorted.end());
    for (int j = 0; j < n; ++j) {
        if (sorted[j] != j + 1 || (j < fixed && jpvt[j] != 2 * j + 2)) {
            trial.require(false, "the order of the columns is wrong");
            return;
        }
    }
    Dense AP(m, n);
    AP.for_each([&](int i, int j) { AP(i, j) = A(i, jpvt[j] - 1); });
    const Reflections Q{trial.result(a), trial.result(tau)};
    require_reflected(trial, AP, Q, 'N', block(Q.factors, 0, 0, m, n, triangle('U')));
    trial.require(Q.pivot_excess(trial.precision(), fixed) < 4 * std::sqrt(trial.precision().epsilon()),
                  "a longer column was passed over");
}

/// On a system that has an exact solution, which lies in the row space if there are many.
void gels(Trial& trial, const std::string& name, Shape shape)
{
    const Flag trans = trial.trans(trial.precision().is_complex() ? "NC" : "NT");
    const int rows = std::max(shape.m, shape.n);
    const int order = std::min(shape.m, shape.n);
    Dense A = trial.matrix(shape.m, shape.n, {}, Data::Integers);
    for (int i = 0; i < order; ++i) {
        A(i, i) = 16 * std::ceil(std::sqrt(rows));
    }
    const Dense M = op(trans.letter, A);
    const Dense Y = trial.matrix(order, shape.k, {}, Data::Integers);
    const Dense X = M.rows() < M.columns() ? product(op('C', M), Y) : Y;
    const Dense MX = product(M, X);
    Dense B = fractions(trial, rows, shape.k);
    MX.for_each([&](int i, int j) { B(i, j) = MX(i, j); });
    const Operand a = trial.place(A, Role::Update);
    const Operand b = trial.place(B, Role::Update);
    call_with_work(trial, name, order + std::max(order, shape.k), trans.spelled, shape.m, shape.n, shape.k, a,
                   a.stride(), b, b.stride());
    trial.result(a);
    Dense error = block(trial.result(b), 0, 0, X.rows(), shape.k);
    error.for_each([&](int i, int j) { error(i, j) -= X(i, j); });
    trial.require(frobenius_norm(error) <=
                      2 * most_residual * trial.precision().epsilon() * frobenius_norm(X),
                  "the solution is wrong");
}

/// Requires X A = I on a few random vectors.
void require_inverse(Trial& trial, const Dense& X, const Dense& A)
{
    const Dense probes = random_signs(trial, A.columns());
    require_solution(trial, X, product(A, probes), probes);
}

/// trtrs, and then trtri.
void trtri(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const Flag trans = trial.trans();
    const Flag diag = trial.diag();
    const bool is_unit = diag.letter == 'U';
    const auto meant = [&](const Dense& T) { return is_unit ? with_unit_diagonal(T) : T; };
    const Storage storage{.diagonal = is_unit ? Diagonal::None : Diagonal::Whole};
    Dense T = scaled(1.0 / std::exp2(std::ceil(std::log2(n + 1) / 2)),
                     fractions(trial, n, n, triangle(uplo.letter)));
    for (int i = 0; i < n; ++i) {
        T(i, i) = fractions(trial, 1, 1)(0);
        T(i, i).real(trial.random().among({-3.0, -1.5, 1.25, 2.0}));
    }
    const Dense B = fractions(trial, n, shape.k);
    const Operand t = trial.place(T, Role::Input, storage);
    const Operand b = trial.place(B, Role::Update);
    require_success(trial, trial.call_lapack("?trtrs", uplo.spelled, trans.spelled, diag.spelled, n, shape.k,
                                             t, t.stride(), b, b.stride()));
    require_solution(trial, op(trans.letter, meant(T)), trial.result(b), B);

    const Operand a = trial.place(T, Role::Update, storage);
    require_success(trial, trial.call_lapack(name, uplo.spelled, diag.spelled, n, a, a.stride()));
    require_inverse(trial, meant(trial.result(a)), meant(T));
}

/// potri, and lauum on the same factor.
void potri(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Flag uplo = trial.uplo();
    const Dense F = positive_definite(trial, uplo.letter, n);
    const Dense adjoint = op('C', F);
    const Dense& L = uplo.letter == 'L' ? F : adjoint;
    const Dense& U = uplo.letter == 'L' ? adjoint : F;
    const Operand a = trial.place(F, Role::Update);
    require_success(trial, trial.call_lapack(name, uplo.spelled, n, a, a.stride()));
    const Dense probes = random_signs(trial, n);
    require_solution(trial, mirrored('C', trial.result(a)), product(L, product(U, probes)), probes);

    const Operand b = trial.place(F, Role::Update);
    require_success(trial, trial.call_lapack("?lauum", uplo.spelled, n, b, b.stride()));
    require_product(trial, mirrored('C', trial.result(b)), U, L);
}

/// With the least workspace.
void getri(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    const Dense A = fractions(trial, n, n);
    const Operand a = trial.place(A, Role::Update);
    const Pivots ipiv(n);
    require_success(trial, trial.call_lapack("?getrf", n, n, a, a.stride(), ipiv));
    ipiv.make_read_only();
    const int lwork = std::max(n, 1);
    const Operand work = trial.place(Dense(lwork, 1), Role::Output, strided(1));
    require_success(trial, trial.call_lapack(trial.interface() == Interface::Fortran ? name : name + "_work",
                                             n, a, a.stride(), ipiv, work, lwork));
    require_inverse(trial, trial.result(a), A);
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

Dense Reflections::times(char trans, Dense B) const
{
    // In double precision, hundreds of reflections would err as much as the routine under test.
    using Wide = std::complex<long double>;
    const auto times = [](Wide a, Wide b) {
        return Wide(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
    };
    std::vector<Wide> x(B.rows());
    for (int c = 0; c < B.columns(); ++c) {
        for (int i = 0; i < B.rows(); ++i) {
            x[i] = B(i, c);
        }
        for (int step = 0; step < tau.rows(); ++step) {
            const int j = trans == 'C' ? step : tau.rows() - 1 - step;
            Wide along = x[j];
            for (int i = j + 1; i < B.rows(); ++i) {
                along += times(std::conj(factors(i, j)), x[i]);
            }
            along = times(trans == 'C' ? std::conj(tau(j)) : tau(j), along);
            x[j] -= along;
            for (int i = j + 1; i < B.rows(); ++i) {
                x[i] -= times(factors(i, j), along);
            }
        }
        for (int i = 0; i < B.rows(); ++i) {
            B(i, c) = Value(x[i]);
        }
    }
    return B;
}

double Reflections::pivot_excess(Precision precision, int first) const
{
    const double least = (precision.is_single() ? 0x1p-126 : 0x1p-1022) / precision.epsilon();
    double largest = 0;
    for (int j = first; j < factors.columns(); ++j) {
        double length = 0;
        for (int i = std::min(j, factors.rows() - 1); i >= first; --i) {
            length = std::hypot(length, std::abs(factors(i, j)));
            largest = length < least ? largest : std::max(largest, length / std::abs(factors(i, i)) - 1);
        }
    }
    return largest;
}

double Reflections::loss_of_orthogonality() const
{
    long double largest = 0;
    for (int j = 0; j < tau.rows(); ++j) {
        long double squares = 1;
        for (int i = j + 1; i < factors.rows(); ++i) {
            squares += std::norm(factors(i, j));
        }
        const long double loss = std::abs(std::norm(tau(j)) * squares - 2 * tau(j).real());
        largest = std::isnan(loss) ? infinity : std::max(largest, loss);
    }
    return static_cast<double>(largest);
}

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
        {"?potrf", "sdcz", cholesky},   {"?posv", "sdcz", cholesky}, {"?getrf", "sdcz", getrf},
        {"?gesv", "sdcz", gesv},        {"?laswp", "sdcz", laswp},   {"?trtri", "sdcz", trtri},
        {"?potri", "sdcz", potri},      {"?getri", "sdcz", getri},   {"?geqrf", "sdcz", orthogonal},
        {"?gelqf", "sdcz", orthogonal}, {"?geqp3", "sdcz", geqp3},   {"?gels", "sdcz", gels},
        {"?sysv", "sdcz", indefinite},  {"?hesv", "cz", indefinite},
    };
}

} // namespace morse::test
