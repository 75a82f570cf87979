// A program that uses this header has its own xerbla_, which records the reports.
#pragma once

#include <string>
#include <vector>

namespace morse::test {

/// The reports since the last call, each as "DGEMM 3".
std::vector<std::string> take_error_reports();

/// The handler calls this after recording, unless it is null. It may throw or jump.
void after_error_report(void (*action)());

} // namespace morse::test
