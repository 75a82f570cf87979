// Reports of illegal arguments. A host's handler may throw or longjmp, so callers hold nothing.
#pragma once

#include "interface/abi.hpp"

extern "C" {
__attribute__((visibility("default"))) void xerbla_(const char* name, const morse::interface::Int* position,
                                                    morse::interface::StringLength length);
extern const bool morse_names_are_suffixed;
}

namespace morse::interface {

using FortranHandler = decltype(&xerbla_);
using CblasHandler = decltype(&cblas_xerbla);

inline const char* xerbla_name()
{
    return morse_names_are_suffixed ? "xerbla_64_" : "xerbla_";
}

inline const char* cblas_xerbla_name()
{
    return morse_names_are_suffixed ? "cblas_xerbla_64" : "cblas_xerbla";
}

/// Tells the host's xerbla_, or else standard error. `name` is in lower case.
[[gnu::cold]] void report_fortran_error(const char* name, int position);

/// Tells the host's cblas_xerbla, or else its xerbla_, or else standard error.
/// Positions are Fortran's, and CBLAS's are `shift` more. Handlers expect `column_major_position`: that of
/// the same argument in the equivalent column-major call.
[[gnu::cold]] void report_cblas_error(const char* name, bool row_major, int shift, int position,
                                      int column_major_position);

void print_error(const char* name, int name_length, Int position);

} // namespace morse::interface
