# The sparse solvers, through their public interface.

file(GLOB sparse_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(morse_sparse_tests support.cpp ${sparse_sources})
target_link_libraries(morse_sparse_tests PRIVATE morse_test_support GTest::gtest_main)
target_compile_options(morse_sparse_tests PRIVATE -O0)

# morse_sparse_test(NAME FILTER variable=value... [SANITIZE])
function(morse_sparse_test name filter)
    cmake_parse_arguments(PARSE_ARGV 2 arg SANITIZE "" "")
    add_test(NAME sparse.${name} COMMAND morse_sparse_tests --gtest_brief=1 "--gtest_filter=${filter}")
    set_tests_properties(sparse.${name} PROPERTIES
        TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests" ENVIRONMENT "${arg_UNPARSED_ARGUMENTS}")
    if(arg_SANITIZE)
        set_tests_properties(sparse.${name} PROPERTIES LABELS sanitize)
    endif()
endfunction()

morse_sparse_test(all "*" MORSE_NUM_THREADS=3 SANITIZE)
foreach(isa avx2 portable scalar)
    morse_sparse_test(${isa} "Solver.*:Precond.EveryForm*:Precond.Multigrid*" MORSE_ISA=${isa} MORSE_NUM_THREADS=1)
endforeach()
morse_sparse_test(threads64 "Large*" MORSE_NUM_THREADS=64)

if(MORSE_BUILD_EXAMPLES)
    add_test(NAME sparse.example COMMAND sparse_solve)
    set_tests_properties(sparse.example PROPERTIES PASS_REGULAR_EXPRESSION "^x = 1 2 3\n$")
    add_test(NAME sparse.fortran COMMAND sparse_callback)
endif()
