// Runs tasks, and records them in the file that MORSE_TRACE names.
#pragma once

#include "runtime/executor.hpp"

namespace morse::runtime {

void run_task(const Task& task);

} // namespace morse::runtime
