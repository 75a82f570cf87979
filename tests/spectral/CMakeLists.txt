# Eigenvalues and singular values. Suites whose names start with "Large" run once; the others run on each path.

file(GLOB spectral_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB spectral_tests CONFIGURE_DEPENDS *_test.cpp)
if(NOT spectral_tests)
    return()
endif()
add_executable(morse_spectral_tests ${spectral_sources})
target_link_libraries(morse_spectral_tests PRIVATE morse_test_support GTest::gtest_main)
target_compile_definitions(morse_spectral_tests PRIVATE
    MORSE_REFERENCE_LAPACK="${MORSE_LAPACK_TESTERS_DIR}/liblapack.so.3")
set_source_files_properties(${spectral_tests} PROPERTIES COMPILE_OPTIONS -O0)

# morse_spectral_test(NAME FILTER variable=value... [SANITIZE])
function(morse_spectral_test name filter)
    cmake_parse_arguments(PARSE_ARGV 2 arg SANITIZE "" "")
    add_test(NAME spectral.${name} COMMAND morse_spectral_tests --gtest_brief=1 "--gtest_filter=${filter}")
    set_tests_properties(spectral.${name} PROPERTIES
        ENVIRONMENT "${arg_UNPARSED_ARGUMENTS}" TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
    if(arg_SANITIZE)
        set_tests_properties(spectral.${name} PROPERTIES LABELS sanitize)
    endif()
endfunction()

morse_spectral_test(avx512 -Large* MORSE_ISA=avx512 SANITIZE)
foreach(isa avx2 portable scalar)
    morse_spectral_test(${isa} -Large* MORSE_ISA=${isa})
endforeach()
morse_spectral_test(tile8 -Large* MORSE_TILE_SIZE=8 MORSE_NUM_THREADS=3 SANITIZE)
morse_spectral_test(large Large* MORSE_NUM_THREADS=3)

# It has its own allocator, as the sanitizers do.
if(NOT MORSE_SANITIZE)
    add_executable(morse_spectral_memory_tests memory/heap.cpp memory/memory_test.cpp)
    target_link_libraries(morse_spectral_memory_tests PRIVATE morse_test_support GTest::gtest_main)
    add_test(NAME spectral.memory COMMAND morse_spectral_memory_tests --gtest_brief=1)
endif()
