// Makes a Case's call in two libraries, and judges the difference.
#pragma once

#include "case.hpp"

namespace morse::test {

/// The first difference beyond rounding. Empty if there is none.
std::string difference(const Case& c, Spread spread, void* ours, void* reference);

} // namespace morse::test
