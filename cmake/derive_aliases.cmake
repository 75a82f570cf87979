# Script: writes to OUTPUT a further name for each BLAS and LAPACK function of the shared LIBRARY that matches
# PATTERN, except those that match EXCEPT. ALIAS is the replacement that makes the name.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/jumps.cmake")

read_names(names TW "${LIBRARY}" --dynamic)
list(FILTER names INCLUDE REGEX "${PATTERN}")
list(FILTER names EXCLUDE REGEX "^(morse|MORSE|RUNTIME|_)_|${EXCEPT}")
list(TRANSFORM names REPLACE "${PATTERN}" "${ALIAS}, \\0")
write_jumps("${OUTPUT}" "${names}")
