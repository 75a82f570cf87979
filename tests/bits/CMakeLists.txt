# Matrices of bits. See docs/testing.md.

add_library(morse_bit_oracle STATIC oracle.cpp ../support/pages.cpp)
target_include_directories(morse_bit_oracle PUBLIC ..)

# It names each method, which only the library's objects allow.
add_executable(morse_bits_tests cpu_test.cpp memory_test.cpp)
target_link_libraries(morse_bits_tests PRIVATE morse_bit_oracle morse_objects GTest::gtest_main)
target_compile_options(morse_bits_tests PRIVATE -O0)
target_link_options(morse_bits_tests PRIVATE
    LINKER:--wrap=_ZN5morse6detail14borrow_scratchEm LINKER:--wrap=_ZN5morse6detail14return_scratchEPv
    LINKER:--wrap=_ZN5morse7runtime6detail12parallel_forEliPFvPKvlES3_)
if(morse_with_m4ri)
    target_link_libraries(morse_bits_tests PRIVATE morse_m4ri)
else()
    message(WARNING "M4RI was not found, so bit matrices are not compared with it")
endif()

# morse_bits_test(NAME FILTER LABELS variable=value...)
function(morse_bits_test name filter labels)
    add_test(NAME bits.${name} COMMAND morse_bits_tests --gtest_brief=1 "--gtest_filter=${filter}")
    set_tests_properties(bits.${name} PROPERTIES
        ENVIRONMENT "${ARGN}" LABELS "${labels}" TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endfunction()

foreach(isa avx512 avx2)
    morse_bits_test(small.${isa} "*-Large*" sanitize MORSE_ISA=${isa} MORSE_NUM_THREADS=3)
endforeach()
morse_bits_test(large.avx512 "Large*" "" MORSE_ISA=avx512 MORSE_NUM_THREADS=64)
morse_bits_test(large.avx2 "Large*" "" MORSE_ISA=avx2 MORSE_NUM_THREADS=1)
morse_bits_test(portable "*" "" MORSE_ISA=portable MORSE_NUM_THREADS=2)
morse_bits_test(scalar "*" "" MORSE_ISA=scalar MORSE_NUM_THREADS=1)

add_executable(morse_gpu_bits_tests gpu_test.cpp)
target_link_libraries(morse_gpu_bits_tests PRIVATE morse_bit_oracle morse GTest::gtest_main)
target_compile_options(morse_gpu_bits_tests PRIVATE -O0)
get_target_property(folder morse_simulated_gpu LIBRARY_OUTPUT_DIRECTORY)
morse_gpu_test(bits morse_gpu_bits_tests GpuBits.* SANITIZE)
morse_gpu_test(bits.small morse_gpu_bits_tests SmallGpuBits.* SIMULATED_GPU_MEMORY=100000)
morse_gpu_test(bits.failing morse_gpu_bits_tests FailingGpuBits.* SIMULATED_GPU_FAULT_AT=10)
morse_gpu_test(bits.absent morse_gpu_bits_tests AbsentGpuBits.* SIMULATED_GPU_COUNT=0)

add_executable(morse_bits_module_test module_test.f90)
target_link_libraries(morse_bits_module_test PRIVATE morse)
add_test(NAME bits.fortran COMMAND morse_bits_module_test "${CMAKE_CURRENT_SOURCE_DIR}/graph.mtx")
set_tests_properties(bits.fortran PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${folder};MORSE_GPUS=1")

if(MORSE_BUILD_EXAMPLES)
    add_test(NAME bits.reachability COMMAND reachability "${CMAKE_CURRENT_SOURCE_DIR}/graph.mtx" 1 5)
    set_tests_properties(bits.reachability PROPERTIES LABELS sanitize PASS_REGULAR_EXPRESSION
        "^70 vertices, 5 edges\n16 ordered pairs[^\n]*\nvertex 3 is[^\n]*\n1 reaches: 2 3 4 70\n5 reaches:\n$")
endif()
