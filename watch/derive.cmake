# Script: writes what the stubs are made from, to the current folder.
#   names.inc       each function of LIBRARY, as `any_width NAME`, or as `plain NAME` if it takes 32-bit integers only
#   signatures.txt  a line for each prototype of the headers, as routine.cpp reads it
#   ours.txt        the names that OBJECTS define with code of their own

cmake_minimum_required(VERSION 3.22)

function(list_functions result)
    execute_process(COMMAND "${NM}" --defined-only --portability ${ARGN}
        OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "\n[A-Za-z][A-Za-z0-9_]* [TW]" names "\n${listing}")
    list(TRANSFORM names REPLACE "\n(.+) ." "\\1")
    set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(write_lines file lines)
    list(JOIN lines "\n" text)
    file(WRITE "${file}" "\n${text}\n")
endfunction()

list_functions(names --dynamic "${LIBRARY}")
# The library calls its hooks through the loader too.
list(FILTER names EXCLUDE REGEX "xerbla|^(ilaenv|ilaenv2stage|iparmq)_|^morse_private_")
list(TRANSFORM names PREPEND "any_width " REGEX "^(morse|MORSE|RUNTIME)_|64_?$")
list(TRANSFORM names PREPEND "plain " REGEX "^[^ ]+$")
write_lines(names.inc "${names}")

list(FILTER OBJECTS EXCLUDE REGEX "/guarded_[^/]+$")
list_functions(ours --extern-only ${OBJECTS})
write_lines(ours.txt "${ours}")

function(append_signatures header integer flag)
    file(READ "${header}" text)
    string(REGEX REPLACE "#ifdef LAPACK_FORTRAN_STRLEN_END[ \n]*,[^#]*#endif" "" text "${text}")
    string(REGEX REPLACE "[ \n]+" " " text "${text}")
    string(REGEX MATCHALL " (cblas|LAPACKE?)_[a-z0-9_]+ ?\\( ?[a-zA-Z][^;#()]*" prototypes "${text}")
    list(JOIN prototypes "\n" text)
    string(REGEX REPLACE "(float|double) const" "\\1" text "${text}")
    string(REGEX REPLACE "(_base)? ?[(,] ?" "," text "${text}")
    string(REGEX REPLACE ",(${integer}) ?([a-z]+)" ",i:\\2" text "${text}")
    string(REGEX REPLACE ",(${flag}) ?([a-z0-9]+)" ",c:\\2" text "${text}")
    string(REGEX REPLACE ",(CBLAS_[A-Z]+ |int matrix_)([a-z]+)" ",e:\\2" text "${text}")
    string(REGEX REPLACE ",(const )?(float|double|lapack_complex_[a-z]+) [a-z0-9_]+" ",f:" text "${text}")
    string(REGEX REPLACE ",[a-zA-Z][^:][^,\n]*" ",p:" text "${text}")
    string(REPLACE " " "" text "${text}")
    set(signatures "${signatures}${text}\n" PARENT_SCOPE)
endfunction()

append_signatures("${CBLAS_HEADER}" "CBLAS_INT " "char ")
append_signatures("${LAPACK_FOLDER}/lapacke.h" "lapack_int " "char ")
append_signatures("${LAPACK_FOLDER}/lapack.h" "lapack_int const ?\\*|const lapack_int\\*" "char const ?\\*|const char\\*")
file(WRITE signatures.txt "\n${signatures}")
