# Flags for all code in the project, and morse_library_flags for the library's own.

include(CheckCXXCompilerFlag)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-Wall;-Wextra>" "$<$<COMPILE_LANGUAGE:C,CXX>:-Wpedantic;-Wshadow>")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(morse_is_gcc_on_arm ON)
    # Notes on how GCC 9 passed pairs of numbers.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>")
endif()
if(MORSE_WERROR)
    add_compile_options("$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>")
endif()
if(MORSE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(MORSE_SANITIZE)
    add_link_options(-fsanitize=address,undefined)
endif()

add_library(morse_library_flags INTERFACE)
target_include_directories(morse_library_flags INTERFACE
    "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}")

# Only the source decides where a product is fused, so that every path rounds alike.
target_compile_options(morse_library_flags INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>")

# GCC 12's loop vectoriser gets some scalar sums wrong: see tests/internal/compiler_test.cpp. It stays on where
# a target has the property MORSE_SUMS_IN_VECTORS, since Highway builds its masks with it.
target_compile_options(morse_library_flags INTERFACE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:MORSE_SUMS_IN_VECTORS>>>>:-fno-tree-vectorize>")

# Merging the loads of a view's fields, which the caller stored one by one, stalls every small call.
target_compile_options(morse_library_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-tree-slp-vectorize>")

check_cxx_compiler_flag(-fcx-fortran-rules MORSE_HAS_FORTRAN_COMPLEX_RULES)
if(MORSE_HAS_FORTRAN_COMPLEX_RULES)
    target_compile_options(morse_library_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fcx-fortran-rules>")
endif()
