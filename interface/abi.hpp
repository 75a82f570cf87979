// How exported routines are spelled, and the types in which Fortran and C pass their arguments.
#pragma once

#include <cstddef>

#include "core/view.hpp"

#pragma GCC visibility push(default)
#include "cblas.h"
#pragma GCC visibility pop

/// `flatten` puts a routine's checks in line, where the calling convention is a constant.
#define MORSE_ENTRY extern "C" __attribute__((visibility("default"), flatten))

#define MORSE_FORTRAN(name) name##_
#define MORSE_CBLAS(name) cblas_##name

/// ENTRIES(name with its precision's letter, scalar type, further arguments), for each precision.
#define MORSE_FOR_REAL(ENTRIES, name, ...)                                                                   \
    ENTRIES(s##name, float __VA_OPT__(, ) __VA_ARGS__) ENTRIES(d##name, double __VA_OPT__(, ) __VA_ARGS__)
#define MORSE_FOR_COMPLEX(ENTRIES, name, ...)                                                                \
    ENTRIES(c##name, ComplexFloat __VA_OPT__(, ) __VA_ARGS__)                                                \
    ENTRIES(z##name, ComplexDouble __VA_OPT__(, ) __VA_ARGS__)
#define MORSE_FOR_ALL(ENTRIES, name, ...)                                                                    \
    MORSE_FOR_REAL(ENTRIES, name, __VA_ARGS__) MORSE_FOR_COMPLEX(ENTRIES, name, __VA_ARGS__)

namespace morse::interface {

/// The callers' integer. It widens to Index on entry, so nothing below the exported names depends on it.
using Int = CBLAS_INT;

/// The hidden length of a Fortran string. Entries that take flags never read it, since C callers omit it.
using StringLength = std::size_t;

/// Fortran passes everything by address.
template <class T>
using In = const T*;
template <class T>
using Out = T*;

/// CBLAS passes real scalars by value, and everything complex as an untyped address.
template <class T>
using CScalar = std::conditional_t<is_complex<T>, const void*, T>;
template <class T>
using CIn = std::conditional_t<is_complex<T>, const void*, const T*>;
template <class T>
using COut = std::conditional_t<is_complex<T>, void*, T*>;

/// A scalar that must be real for the result to stay Hermitian.
template <class T, Symmetry Kind>
using Factor = std::conditional_t<Kind == Symmetry::Hermitian, Real<T>, T>;

template <class T>
T scalar(Real<T> x)
{
    return x;
}

template <class T>
T scalar(const void* x)
{
    return *static_cast<const T*>(x);
}

template <class T>
const T* in(const void* array)
{
    return static_cast<const T*>(array);
}

template <class T>
T* out(void* array)
{
    return static_cast<T*>(array);
}

} // namespace morse::interface
