# Script: writes to OUTPUT an entry for each routine that TABLE (interface/guards.txt) names, with the parameters
# that HEADER (lapack.h) gives it.

cmake_minimum_required(VERSION 3.22)

file(READ "${HEADER}" header)
string(REGEX REPLACE "#ifdef LAPACK_FORTRAN_STRLEN_END[ \n]*,[^#]*#endif" "" header "${header}")
string(REGEX REPLACE "[ \n]+" " " header "${header}")
string(REGEX MATCHALL "void LAPACK_[a-z0-9_]+ ?\\([^;#)]*\\)" prototypes "${header}")

set(routines "")
foreach(prototype IN LISTS prototypes)
    string(TOLOWER "${prototype}" prototype)
    string(REGEX MATCH "lapack_([a-z0-9_]+) ?\\( ?(.*[^ ]) ?\\)" prototype "${prototype}")
    set(parameters "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "_base$" "" name "${CMAKE_MATCH_1}")
    set(parameters_of_${name} "${parameters}")
    list(APPEND routines ${name})
endforeach()

function(append_entry name reads mends gives)
    set(parameters "${parameters_of_${name}}")
    string(REGEX REPLACE "lapack_(int|logical)" "Int" parameters "${parameters}")
    string(REGEX REPLACE "lapack_complex_([a-z]+)" "std::complex<\\1>" parameters "${parameters}")
    string(REGEX REPLACE "lapack_._select." "void*" parameters "${parameters}")
    string(REGEX REPLACE "[^,]*[ *]([a-z0-9_]+)" "\\1" arguments "${parameters}")

    string(REGEX MATCHALL "char[ *]" flags "${parameters}")
    list(LENGTH flags flag_count)
    string(REPEAT ", StringLength" ${flag_count} length_types)
    string(REPEAT ",1" ${flag_count} lengths)

    string(REPLACE "," ";" sizes "${arguments}")
    list(FILTER sizes INCLUDE REGEX "^(l.?work|nzc)$")
    list(TRANSFORM sizes REPLACE "(.+)" "*\\1 < 0")
    list(APPEND sizes false)
    list(JOIN sizes " || " is_query)

    string(APPEND entries "
MORSE_REFERENCE void morse_reference_${name}_(${parameters}${length_types});
MORSE_ENTRY void ${name}_(${parameters})
{
    Guard guard(${is_query});
    // The guard redirects copies of the arguments.
    [=, &guard]() mutable {
${reads}        if (guard.has_stand_ins()) {
            morse_reference_${name}_(${arguments}${lengths});
        }
    }();
    if (guard.must_fail(info)) {
        ${gives};
    }
${mends}}
")
    set(entries "${entries}" PARENT_SCOPE)
endfunction()

set(entries "")
file(STRINGS "${TABLE}" lines REGEX "^[^#]")
foreach(line IN LISTS lines)
    if(line MATCHES "^ +reads (.+)")
        string(APPEND reads "        guard.${CMAKE_MATCH_1};\n")
    elseif(line MATCHES "^ +then (.+)")
        set(mends "    if (guard.has_results(info)) {\n        ${CMAKE_MATCH_1};\n    }\n")
    elseif(line MATCHES "^ +gives (.+)")
        set(gives "${CMAKE_MATCH_1}")
        foreach(name IN LISTS names)
            append_entry(${name} "${reads}" "${mends}" "${gives}")
        endforeach()
    else()
        set(reads "")
        set(mends "")
        set(names ${routines})
        list(FILTER names INCLUDE REGEX "^${line}$")
        if(NOT names)
            message(FATAL_ERROR "${HEADER} declares no ${line}")
        endif()
    endif()
endforeach()

file(WRITE "${OUTPUT}" "// Derived from guards.txt.
#include <numeric>

#include \"interface/guard.hpp\"

namespace morse::interface {
${entries}
} // namespace morse::interface
")
