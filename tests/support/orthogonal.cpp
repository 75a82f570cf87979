// Checks of QR, LQ and least squares.
#include <tuple>

#include "support/reflections.hpp"
#include "support/residuals.hpp"

namespace morse::test {
namespace {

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

} // namespace

std::vector<Routine> orthogonal_routines()
{
    return {
        {"?geqrf", "sdcz", orthogonal},
        {"?gelqf", "sdcz", orthogonal},
        {"?geqp3", "sdcz", geqp3},
        {"?gels", "sdcz", gels},
    };
}

} // namespace morse::test
