// Checks of the inverses.
#include "support/residuals.hpp"

namespace morse::test {
namespace {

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

} // namespace

std::vector<Routine> inverse_routines()
{
    return {{"?trtri", "sdcz", trtri}, {"?potri", "sdcz", potri}, {"?getri", "sdcz", getri}};
}

} // namespace morse::test
