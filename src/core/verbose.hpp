// Lines on standard error that say which code a call reached, when MORSE_VERBOSE is set.
#pragma once

namespace morse {

/// Prints "morse: " and the formatted text as one line. Callers check settings().verbose first.
void log_line(const char* format, ...) __attribute__((format(printf, 1, 2)));

} // namespace morse
