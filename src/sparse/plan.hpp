// The defaults: which method and preconditioner to try, and what to try next.
#pragma once

#include <vector>

#include "sparse/options.hpp"
#include "sparse/survey.hpp"

namespace morse::sparse {

struct Choice {
    Method method = Method::Automatic;
    SetupOptions setup;
    Index budget = 0; ///< Of iterations. 0 is all that are left.
    int restart = 0;  ///< 0 is the default.
};

/// Choices from the cheapest to the strongest. Only what is Automatic varies among them.
std::vector<Choice> plan_for(const Survey& survey, Method method, const SetupOptions& setup);

} // namespace morse::sparse
