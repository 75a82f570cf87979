# Derives cblas_64.h and lapacke_64.h, which declare the C names for 64-bit integers. Sets morse_suffixed_headers.

function(morse_derive_suffixed_header name source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}" ${ARGN})
    set(text "")
    foreach(file IN ITEMS ${ARGN} "${source}")
        file(READ "${file}" part)
        string(APPEND text "${part}")
    endforeach()
    string(REGEX MATCHALL "\ntypedef lapack_logical [^;]+|\n[A-Za-z0-9_]+ +(cblas|LAPACKE)_[a-z0-9_]+ ?\\([^;]+"
        text "${text}")
    string(REPLACE ";\n" ";@" text "${text};")
    string(REGEX REPLACE "[ \n]+" " " text "${text}")
    string(REPLACE "@" "\n" text "${text}")
    string(REGEX REPLACE "((cblas|LAPACKE)_[a-z0-9_]+|LAPACK_._SELECT.)" "\\1_64" text "${text}")
    string(REGEX REPLACE "CBLAS_INT|lapack_(int|logical)" "int64_t" text "${text}")
    string(STRIP "${text}" text)

    string(TOUPPER "${name}_64_H" guard)
    set(header "${morse_module_dir}/${name}_64.h")
    file(CONFIGURE OUTPUT "${header}" @ONLY CONTENT [[
/* The functions of @name@.h with 64-bit integers. Derived from that file. */
#ifndef @guard@
#define @guard@

#include <stdint.h>

#include "@name@.h"

#ifdef __cplusplus
extern "C" {
#endif

@text@

#ifdef __cplusplus
}
#endif

#endif
]])
    set(morse_suffixed_headers ${morse_suffixed_headers} "${header}" PARENT_SCOPE)
endfunction()

if(morse_with_int64)
    cmake_path(REPLACE_FILENAME morse_lapack_header lapacke.h OUTPUT_VARIABLE lapacke_header)
    morse_derive_suffixed_header(cblas "${PROJECT_SOURCE_DIR}/include/cblas.h")
    morse_derive_suffixed_header(lapacke "${lapacke_header}" "${morse_lapack_header}")
endif()
