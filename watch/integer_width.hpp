// Some BLAS libraries take 64-bit integers under the plain names, and so do the programs linked to them.
#pragma once

namespace morse::watch {

enum class Width : unsigned char { Narrow, Wide, Unclear };

/// The width of the integers in the call that returns to this address: that of the BLAS that the code there
/// was linked to. If it has none, as after a tail call, it is that of all other BLAS libraries in the
/// process.
Width integer_width_of(const void* caller);

/// Null, unless this thread is asking a BLAS for its width. One that answers by calling `name` must get its
/// own.
void* routine_of_blas_being_asked(const char* name);

} // namespace morse::watch
