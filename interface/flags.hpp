// Option arguments, decoded from Fortran's letters or from CBLAS's enumerations.
#pragma once

#include "core/view.hpp"
#include "interface/abi.hpp"

namespace morse::interface {

template <class Value>
struct Flag {
    Value value;
    bool legal;
};

enum class Side : unsigned char { Left, Right };

/// What a `trans` argument does to its matrix.
struct Op {
    bool transpose;
    bool conjugate;
};

inline char capital(char c)
{
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// Whether a flag is the given capital letter, in either case.
inline bool is(const char* flag, char letter)
{
    return (*flag & ~('a' - 'A')) == letter;
}

inline Flag<Op> op_flag(const char* flag)
{
    const bool transpose = is(flag, 'T') || is(flag, 'C');
    return {{transpose, is(flag, 'C')}, transpose || is(flag, 'N')};
}

inline Flag<Op> op_flag(CBLAS_TRANSPOSE flag)
{
    return {{flag == CblasTrans || flag == CblasConjTrans, flag >= CblasConjTrans},
            flag >= CblasNoTrans && flag <= CblasConjNoTrans};
}

inline Flag<Uplo> uplo_flag(const char* flag)
{
    return {is(flag, 'U') ? Uplo::Upper : Uplo::Lower, is(flag, 'U') || is(flag, 'L')};
}

inline Flag<Uplo> uplo_flag(CBLAS_UPLO flag)
{
    return {flag == CblasUpper ? Uplo::Upper : Uplo::Lower, flag == CblasUpper || flag == CblasLower};
}

inline Flag<Diag> diag_flag(const char* flag)
{
    return {is(flag, 'U') ? Diag::Unit : Diag::NonUnit, is(flag, 'U') || is(flag, 'N')};
}

inline Flag<Diag> diag_flag(CBLAS_DIAG flag)
{
    return {flag == CblasUnit ? Diag::Unit : Diag::NonUnit, flag == CblasUnit || flag == CblasNonUnit};
}

inline Flag<Side> side_flag(const char* flag)
{
    return {is(flag, 'L') ? Side::Left : Side::Right, is(flag, 'L') || is(flag, 'R')};
}

inline Flag<Side> side_flag(CBLAS_SIDE flag)
{
    return {flag == CblasLeft ? Side::Left : Side::Right, flag == CblasLeft || flag == CblasRight};
}

/// The triangle that `uplo` becomes when its matrix may have been transposed.
inline Uplo flipped_if(bool transposed, Uplo uplo)
{
    return transposed ? flipped(uplo) : uplo;
}

} // namespace morse::interface
