#include "interface/errors.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "core/verbose.hpp"
#include "interface/flags.hpp"
#include "interface/host_handlers.hpp"

using morse::interface::Int;
using morse::interface::StringLength;

extern "C" {

/// The reference's state, which handlers read to translate positions. Only a failing call writes it.
__attribute__((visibility("default"))) int RowMajorStrg = 0;
__attribute__((visibility("default"))) int CBLAS_CallFromC = 0;

// Weak, so that a static link leaves our handlers out when the host has its own.
__attribute__((weak)) void morse_default_xerbla(const char* name, const Int* position, StringLength length);
__attribute__((weak)) void morse_default_cblas_xerbla(Int position, const char* name, const char* form, ...);
}

namespace morse::interface {
namespace {

constexpr std::size_t longest_name = 32;

/// A name as the reference gives it to xerbla_: in capitals, padded with blanks to six.
struct FortranName {
    explicit FortranName(const char* name)
    {
        for (; name[length] != '\0'; ++length) {
            text[length] = capital(name[length]);
        }
        for (; length < 6; ++length) {
            text[length] = ' ';
        }
    }

    char text[longest_name + 1] = {};
    StringLength length = 0;
};

template <class Handler>
Handler host_handler(const char* symbol, Handler bound, Handler ours)
{
    if (bound != ours && !belongs_to_other_blas(reinterpret_cast<const void*>(bound))) {
        return bound;
    }
    return reinterpret_cast<Handler>(find_hidden_handler(symbol));
}

bool tell_host_xerbla(const char* name, Int position)
{
    const FortranHandler handler = host_handler(xerbla_name(), &xerbla_, &morse_default_xerbla);
    if (handler != nullptr) {
        const FortranName capitals(name);
        handler(capitals.text, &position, capitals.length);
    }
    return handler != nullptr;
}

void set_row_major_state(bool row_major)
{
    __atomic_store_n(&RowMajorStrg, row_major ? 1 : 0, __ATOMIC_RELAXED);
}

} // namespace

void print_error(const char* name, int name_length, Int position)
{
    log_line("on entry to %.*s, parameter number %lld had an illegal value", name_length, name,
             static_cast<long long>(position));
}

void report_fortran_error(const char* name, int position)
{
    if (!tell_host_xerbla(name, position)) {
        print_error(FortranName(name).text, static_cast<int>(std::strlen(name)), position);
    }
}

void report_cblas_error(const char* name, bool row_major, int shift, int position, int column_major_position)
{
    char full_name[longest_name + 1];
    const int length = std::snprintf(full_name, sizeof full_name, "cblas_%s", name);
    const CblasHandler handler =
        host_handler(cblas_xerbla_name(), &cblas_xerbla, &morse_default_cblas_xerbla);
    set_row_major_state(row_major);
    if (handler != nullptr) {
        handler(column_major_position + shift, full_name, "");
    } else if (!tell_host_xerbla(name, column_major_position)) {
        print_error(full_name, length, position + shift);
    }
    set_row_major_state(false);
}

/// xerbla_ for callers that have an array of characters rather than a Fortran string.
MORSE_ENTRY void xerbla_array_(const char* name, const Int* length, const Int* position)
{
    char padded[longest_name + 1] = {};
    std::fill_n(padded, longest_name, ' ');
    std::copy_n(name, std::clamp<Index>(*length, 0, longest_name), padded);
    xerbla_(padded, position, longest_name);
}

} // namespace morse::interface
