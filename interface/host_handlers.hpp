// Finds the error handlers and routines that a host keeps in shared libraries, where ours would hide them.
#pragma once

namespace morse::interface {

/// Whether this code lies in a shared library that is another BLAS or LAPACK, whose handlers may exit.
bool belongs_to_other_blas(const void* address);

/// The first definition of `symbol` in a library that was loaded after this one and is not another BLAS or
/// LAPACK, or null. Those loaded earlier win by themselves, and may forward to ours.
/// Once `morse run` widens calls, a handler of the plain name stands in for one with the 64-bit suffix.
void* find_hidden_handler(const char* symbol);

/// What `symbol` would mean to the code at `caller` without this library, provided that the library which
/// defines it also defines `mark`. Otherwise null.
void* find_hidden_routine(const char* symbol, const void* caller, const char* mark);

} // namespace morse::interface
