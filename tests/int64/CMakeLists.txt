# What netlib's 64-bit programs cannot reach: long pivot arrays, refused memory, and sizes beyond 32 bits.

add_executable(morse_int64_tests int64_test.cpp)
target_compile_options(morse_int64_tests PRIVATE -O0)
target_link_options(morse_int64_tests PRIVATE LINKER:--no-as-needed)
target_link_libraries(morse_int64_tests PRIVATE morse GTest::gtest_main ${CMAKE_DL_LIBS})
add_test(NAME int64 COMMAND morse_int64_tests --gtest_brief=1)

# Code in src/ serves both widths, so it cannot know which integers a BLAS or LAPACK name takes.
set(shared_code "$<FILTER:$<TARGET_OBJECTS:morse_internals>,EXCLUDE,/src/sparse/>")
add_test(NAME int64.shared_code COMMAND "${CMAKE_NM}" -A --undefined-only "${shared_code}" COMMAND_EXPAND_LISTS)
set_tests_properties(int64.shared_code PROPERTIES FAIL_REGULAR_EXPRESSION " U (cblas_|LAPACKE_|[a-z][a-z0-9_]*_\n)")
