# Every routine that is ours, against the reference library. See docs/testing.md.

find_library(MORSE_REFERENCE_LAPACKE liblapacke.so.3)
if(NOT MORSE_REFERENCE_LAPACKE)
    message(WARNING "Without liblapacke.so.3, the differential test is not built")
    return()
endif()

add_executable(morse_differential blas.cpp case.cpp comparison.cpp lapack.cpp main.cpp spectral.cpp
    ../spectral/residuals.cpp ../support/dense.cpp)
target_include_directories(morse_differential PRIVATE ..)
# Routines are looked up by name, so the linker sees no need for the library.
target_link_options(morse_differential PRIVATE LINKER:--no-as-needed)
target_link_libraries(morse_differential PRIVATE morse ${CMAKE_DL_LIBS})
target_compile_options(morse_differential PRIVATE -O1)
set(references "${MORSE_BLAS_TESTERS_DIR}/libblas.so.3" "${MORSE_LAPACK_TESTERS_DIR}/liblapack.so.3"
    "${MORSE_REFERENCE_LAPACKE}")
list(JOIN references [[","]] references)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
    "MORSE_REFERENCES=\"${references}\"" "MORSE_OUR_NAMES=\"${PROJECT_BINARY_DIR}/watch/ours.txt\"")
add_dependencies(morse_differential morse_run)

# Results have the same bits on any number of threads, and idle ones would use up the limit on processor time.
function(morse_differential_test name seed rounds)
    add_test(NAME differential.${name} COMMAND morse_differential ${seed} ${rounds})
    set_tests_properties(differential.${name} PROPERTIES ENVIRONMENT "MORSE_NUM_THREADS=1;${ARGN}" TIMEOUT 600)
endfunction()

morse_differential_test(default 1 120)
morse_differential_test(avx2 2 40 MORSE_ISA=avx2)
morse_differential_test(portable 3 40 MORSE_ISA=portable)
morse_differential_test(tiles 4 40 MORSE_TILE_SIZE=8)
