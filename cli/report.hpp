// The table of `morse run --report`.
#pragma once

#include "watch/ledger.hpp"

namespace morse::cli {

/// Prints a line for each routine to standard error, the costliest first.
void print_report(const watch::Ledger& ledger);

} // namespace morse::cli
