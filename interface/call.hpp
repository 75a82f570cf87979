// One call's convention: how its arrays become views, and where its illegal arguments are reported.
#pragma once

#include <algorithm>

#include "interface/errors.hpp"
#include "interface/flags.hpp"

namespace morse::interface {

/// An argument's position in the Fortran routine, and whether its value is allowed.
struct Arg {
    int position;
    bool legal;
};

/// Two arguments that trade places when the reference turns a row-major call into a column-major one.
struct Traded {
    Arg first;
    Arg second;
    bool applies = true;
};

struct Call {
    const char* name; ///< In lower case, without prefix or suffix: "dgemm".
    bool is_cblas = false;
    CBLAS_LAYOUT layout = CblasColMajor;
    int layout_position = 0; ///< Few Fortran routines have this argument.
    Int* info = nullptr;     ///< LAPACK's.

    bool row_major() const { return layout == CblasRowMajor; }

    /// Reports the first illegal argument, if there is one. The host's handler may not return.
    template <class... Args>
    bool accepts(Args... args) const
    {
        if (info != nullptr) {
            *info = 0;
        }
        return check(Arg{layout_position, row_major() || layout == CblasColMajor}) && (check(args) && ...);
    }

    /// Whether `ld` is large enough for an array that `op` turns into a rows x cols matrix.
    bool fits(Index ld, Index rows, Index cols, Op op = {}) const
    {
        return ld >= std::max<Index>(1, row_major() != op.transpose ? cols : rows);
    }

    /// The rows x cols matrix that `op` makes of an array.
    template <class T>
    Matrix<T> matrix(T* data, Index rows, Index cols, Index ld, Op op = {}) const
    {
        const bool by_rows = row_major() != op.transpose;
        const bool conj = is_complex<std::remove_const_t<T>> && op.conjugate;
        return {data, rows, cols, by_rows ? ld : 1, by_rows ? 1 : ld, conj};
    }

private:
    bool check(Arg arg) const { return check(arg, arg.position); }

    bool check(Traded pair) const
    {
        if (row_major() && pair.applies) {
            return check(pair.second, pair.first.position) && check(pair.first, pair.second.position);
        }
        return check(pair.first) && check(pair.second);
    }

    bool check(Arg arg, int column_major_position) const
    {
        if (arg.legal) [[likely]] {
            return true;
        }
        if (info != nullptr) {
            *info = -arg.position;
        }
        if (is_cblas) {
            report_cblas_error(name, row_major(), 1 - layout_position, arg.position, column_major_position);
        } else {
            report_fortran_error(name, arg.position);
        }
        return false;
    }
};

inline Call fortran_call(const char* name)
{
    return {.name = name};
}

inline Call lapack_call(const char* name, Int* info)
{
    return {.name = name, .info = info};
}

inline Call cblas_call(const char* name, CBLAS_LAYOUT layout)
{
    return {.name = name, .is_cblas = true, .layout = layout};
}

/// With a negative increment, the array starts at the vector's last element.
template <class T>
Vector<T> vector(T* data, Index size, Index increment)
{
    if (increment < 0) [[unlikely]] {
        data -= std::max<Index>(size - 1, 0) * increment;
    }
    return {data, size, increment};
}

} // namespace morse::interface
