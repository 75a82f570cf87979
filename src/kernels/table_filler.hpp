// The family that fills the common table with one instruction set's kernels.
#pragma once

#include "kernels/family.hpp"

namespace morse::kernels {

struct TableFiller {
    void (*fill_tables)();
};

} // namespace morse::kernels
