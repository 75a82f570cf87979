// What the checks of LAPACK's routines share.
#pragma once

#include "support/routines.hpp"

namespace morse::test {

/// In the units of `residual`, which are stricter than those in which LAPACK's own tests allow 30.
inline constexpr double most_residual = 8;

inline Dense fractions(Trial& trial, int rows, int columns, Band band = {})
{
    return trial.matrix(rows, columns, band, Data::Fractions);
}

inline void require_solution(Trial& trial, const Dense& A, const Dense& X, const Dense& B)
{
    const double ratio = residual(trial.precision(), A, X, B);
    trial.require(ratio < most_residual, "the residual is " + describe(Value(ratio)));
}

inline void require_success(Trial& trial, int info)
{
    trial.require(info == 0, "info is " + describe(info));
}

inline Dense random_signs(Trial& trial, int rows)
{
    Dense probes(rows, 3);
    probes.for_each([&](int i, int j) { probes(i, j) = trial.random().among({-1, 1}); });
    return probes;
}

/// Compares A with L U on a few random vectors, which costs O(n^2).
inline void require_product(Trial& trial, const Dense& A, const Dense& L, const Dense& U)
{
    const Dense probes = random_signs(trial, A.columns());
    require_solution(trial, A, probes, product(L, product(U, probes)));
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

std::vector<Routine> inverse_routines();
std::vector<Routine> orthogonal_routines();

} // namespace morse::test
