// What the checks of the BLAS extensions and of LAPACK's auxiliaries share.
#pragma once

#include "support/routines.hpp"

namespace morse::test {

std::vector<Routine> matrix_auxiliaries();
std::vector<Routine> transform_auxiliaries();

/// One of the letters, spelled in either case.
Flag any_letter(Trial& trial, std::string_view letters);

} // namespace morse::test
