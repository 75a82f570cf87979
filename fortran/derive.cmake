# Derives the Fortran interface from the prototypes and constants of the C header.
# Usage: cmake -DCC=compiler -DHEADER=morse.h -DMODULE=morse.f90 -DENTRIES=entries.cpp -P derive.cmake
#   MODULE     morse.f90.in, with its declarations filled in
#   ENTRIES    the name of each external procedure, bound to its C function by interface/fortran.hpp

cmake_minimum_required(VERSION 3.22)

# These have no Fortran form, or one of their own in morse.f90.in.
set(not_derived MORSE_Describe MORSE_Version MORSE_Get_Num_Threads MORSE_Set_Num_Threads)
set(giving_values MORSE_My_Mpi_Rank MORSE_Comm_rank MORSE_Comm_size MORSE_Element_Size)

# The Fortran type of each C type, and of each pointer that Fortran holds without looking behind it.
set(type_int "integer(c_int)")
set(type_MORSE_enum "integer(c_int)")
set(type_MORSE_request_t "integer(c_int)")
set(type_seed "integer(c_long_long)")
set(type_float "real(c_float)")
set(type_double "real(c_double)")
set(type_MORSE_Complex32_t "complex(c_float_complex)")
set(type_MORSE_Complex64_t "complex(c_double_complex)")
set(type_handle "type(c_ptr)")
set(type_untyped "type(*)")
# A callback goes by its name. One that is left out arrives as a null pointer.
set(type_user_build_callback "procedure(morse_build_callback)")
set(type_callback "procedure(morse_progress_callback), optional")
set(type_get_blkaddr "procedure(morse_address_callback), optional")
set(type_get_blkldd "procedure(morse_stride_callback), optional")
set(type_get_rankof "procedure(morse_rank_callback), optional")

function(read_header)
    execute_process(COMMAND "${CC}" -E -P -dD "${HEADER}" OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)

    string(REGEX MATCHALL "#define (MORSE_|Morse)[A-Za-z0-9_]+ \\(?-?[0-9]+\\)?\n" constants "${text}")
    list(TRANSFORM constants REPLACE "#define ([^ ]+) \\(?([-0-9]+)\\)?"
        "    integer(c_int), parameter :: \\1 = \\2")
    list(JOIN constants "" constants)

    string(REGEX REPLACE "[ \n]+" " " text "${text}")
    string(REGEX REPLACE "[a-z]+\\*? \\(\\*([a-z_]+)\\)\\([^)]*\\)" "\\1* \\1" text "${text}")
    string(REGEX REPLACE "void\\* ([a-z_]*callback)" "\\1* \\1" text "${text}")
    string(REGEX REPLACE "void\\* ([A-Za-z0-9]+, int LD)" "untyped* \\1" text "${text}")
    string(REGEX REPLACE "(L, int\\*\\*?) IPIV" "\\1* IPIV" text "${text}")
    string(REGEX REPLACE "(void\\*|MORSE_desc_t\\*|MORSE_sequence_t\\*|int\\*\\*)" "handle" text "${text}")
    string(REPLACE "unsigned long long" "seed" text "${text}")
    string(REGEX MATCHALL "[a-z_]+ MORSE_[A-Za-z0-9_]+\\([^)]*\\)" prototypes "${text}")

    set(constants "${constants}" PARENT_SCOPE)
    set(prototypes "${prototypes}" PARENT_SCOPE)
endfunction()

# Translates one prototype. Sets:
#   dummies         the names of the Fortran arguments
#   declarations    their declarations
#   formals         the same arguments in C++
#   descriptor      the first handle among them
function(translate function returned parameters)
    set(dummies "")
    set(formals "")
    set(scalars "")
    set(arrays "")
    set(descriptor "")
    set(kept "")
    if(function MATCHES "_Async$")
        set(kept ", asynchronous")
    endif()

    string(TOLOWER "${parameters}" lower_parameters)
    string(REGEX MATCHALL "[^, ][^,]* [^,]+" parameters "${parameters}")
    foreach(parameter IN LISTS parameters)
        string(REGEX MATCH "^([A-Za-z0-9_]+)(\\*?) ([A-Za-z0-9_]+)$" known "${parameter}")
        set(type "${type_${CMAKE_MATCH_1}}")
        set(is_pointer "${CMAKE_MATCH_2}")
        string(TOLOWER "${CMAKE_MATCH_3}" name)
        if(NOT known OR NOT type)
            message(FATAL_ERROR "${function}: no Fortran type is known for \"${parameter}\"")
        endif()

        list(APPEND dummies ${name})
        if(NOT is_pointer)
            list(APPEND formals "Reference ${name}")
            list(APPEND scalars "${type}, intent(in) :: ${name}")
            if(type STREQUAL type_handle AND NOT descriptor)
                set(descriptor ${name})
            endif()
            continue()
        endif()
        list(APPEND formals "Address ${name}")
        if(type MATCHES "^procedure")
            list(APPEND scalars "${type} :: ${name}")
        elseif(lower_parameters MATCHES " ${name}, int (ld[a-z]+)")
            list(APPEND arrays "${type}${kept} :: ${name}(${CMAKE_MATCH_1}, *)")
        elseif(type STREQUAL type_handle OR name MATCHES "^(value|request)$")
            list(APPEND scalars "${type}${kept} :: ${name}")
        else()
            list(APPEND arrays "${type}${kept} :: ${name}(*)")
        endif()
    endforeach()

    set(last info)
    if(NOT returned STREQUAL "int" OR function IN_LIST giving_values)
        set(last result)
    endif()
    set(dummies ${dummies} ${last} PARENT_SCOPE)
    set(formals ${formals} "Address ${last}" PARENT_SCOPE)
    set(declarations ${scalars} ${arrays} "${type_${returned}}, intent(out) :: ${last}" PARENT_SCOPE)
    set(descriptor "${descriptor}" PARENT_SCOPE)
endfunction()

# Adds the procedure `name`, which has the arguments that `translate` last gave, and calls `callee`.
function(add_procedure name callee)
    list(JOIN formals ", " formals)
    list(JOIN dummies ", " all)
    list(POP_BACK dummies last)
    list(PREPEND dummies "${callee}" ${last})
    list(JOIN dummies ", " actuals)
    set_property(GLOBAL APPEND_STRING PROPERTY entries
        "MORSE_API void ${name}_(${formals}) { forward(${actuals}); }\n")

    # The module has the typed forms of such a routine, under the same generic name.
    if(declarations MATCHES "type\\(\\*\\)")
        return()
    endif()
    string(REGEX MATCHALL "c_[a-z_]+|morse_[a-z_]+" kinds "${declarations}")
    list(REMOVE_DUPLICATES kinds)
    list(JOIN kinds ", " kinds)
    list(JOIN declarations "\n            " declarations)
    set_property(GLOBAL APPEND_STRING PROPERTY interfaces "\
        subroutine ${name}( &
                ${all})
            import :: ${kinds}
            ${declarations}
        end subroutine
")
endfunction()

# Adds the generic name of a routine. Precisions whose arguments look alike in Fortran share one further
# procedure, which goes by the type of the descriptor.
function(add_generic routine)
    string(TOLOWER "morse_${routine}" generic)
    set(specifics "")
    set(left ${precisions_of_${routine}})
    while(left)
        list(GET left 0 first)
        set(alike "")
        foreach(letter IN LISTS left)
            if(declarations_of_${letter}${routine} STREQUAL declarations_of_${first}${routine})
                list(APPEND alike ${letter})
            endif()
        endforeach()
        list(REMOVE_ITEM left ${alike})

        if(alike STREQUAL first)
            string(TOLOWER "morse_${first}${routine}" specific)
        else()
            translate(MORSE_${first}${routine} ${prototype_of_${first}${routine}})
            set(functions "")
            foreach(letter s d c z)
                if(NOT letter IN_LIST alike)
                    set(letter ${first})
                endif()
                string(APPEND functions ", MORSE_${letter}${routine}")
            endforeach()
            string(JOIN "" specific ${generic}_for_ ${alike})
            add_procedure(${specific} "for_type_of(${descriptor}${functions})")
        endif()
        list(APPEND specifics ${specific})
    endwhile()
    list(JOIN specifics "\n        procedure :: " specifics)
    set_property(GLOBAL APPEND_STRING PROPERTY generics
        "    interface ${generic}\n        procedure :: ${specifics}\n    end interface\n")
endfunction()

read_header()
set(routines "")
foreach(prototype IN LISTS prototypes)
    string(REGEX MATCH "^([a-z_]+) ([^(]+)\\((.*)\\)$" _ "${prototype}")
    set(function "${CMAKE_MATCH_2}")
    set(signature "${CMAKE_MATCH_1}" "${CMAKE_MATCH_3}")
    if(function IN_LIST not_derived)
        continue()
    endif()
    translate(${function} ${signature})
    string(TOLOWER "${function}" name)
    add_procedure(${name} ${function})
    if(function MATCHES "^MORSE_(([sdcz])(.+))$")
        list(APPEND routines ${CMAKE_MATCH_3})
        list(APPEND precisions_of_${CMAKE_MATCH_3} ${CMAKE_MATCH_2})
        set(prototype_of_${CMAKE_MATCH_1} ${signature})
        set(declarations_of_${CMAKE_MATCH_1} "${declarations}")
    endif()
endforeach()
list(REMOVE_DUPLICATES routines)
foreach(routine IN LISTS routines)
    add_generic(${routine})
endforeach()

foreach(part entries interfaces generics)
    get_property(${part} GLOBAL PROPERTY ${part})
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/morse.f90.in" "${MODULE}" @ONLY)
file(CONFIGURE OUTPUT "${ENTRIES}" @ONLY CONTENT [[
// Made from morse.h by fortran/derive.cmake.
#include "interface/fortran.hpp"

namespace morse::interface::fortran {
extern "C" {
@entries@}
}
]])
