// Tells a system that has no solution from one that needs a stronger preconditioner.
#pragma once

#include "sparse/solution.hpp"

namespace morse::sparse {

/// Turns the unit vector w into one with A^H w = 0 to working precision, if the choice soon finds one.
/// That system is consistent, so it converges where the caller's does not.
inline bool find_null_vector(Call& call, const Choice& choice, Vec& w)
{
    constexpr Index round = 100;
    constexpr double least_gain = 10;
    const bool is_adjoint = !call.A.may_be_hermitian();
    const Search::Setting setting = call.set_up(choice, is_adjoint);
    Solution search(call, is_adjoint);
    for (double last = DBL_MAX;;) {
        search.start_homogeneous(w, rounding_in_product(*setting.A, w));
        if (search.has_converged()) {
            return true;
        }
        if (!std::isless(search.residual, last / least_gain)) {
            return false;
        }
        last = search.residual;
        search.improve(choice.method, setting, round, {});
        if (!search.write_direction(w)) {
            return false;
        }
    }
}

} // namespace morse::sparse
