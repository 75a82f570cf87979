// The processor's limit: independent multiply-adds in registers, on every core at once.
#pragma once

#include <string>

namespace bench {

/// The widest of "avx512", "avx2" and "portable" that the processor runs.
std::string best_isa();

/// Floating-point operations per second. Takes about 10 ms.
double measure_peak(const std::string& isa, bool single, int threads);

} // namespace bench
