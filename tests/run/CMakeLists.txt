# `morse run`, on programs that are linked to another BLAS.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

foreach(bits 32 64)
    add_library(run_blas${bits} SHARED hidden_blas.c)
    add_executable(run_guest${bits} guest.c)
    add_library(run_plugin${bits} MODULE guest.c)
    add_library(run_early${bits} MODULE guest.c early_thread.c)
    target_compile_definitions(run_blas${bits} PUBLIC INTEGER=int${bits}_t)
    foreach(guest run_guest${bits} run_plugin${bits} run_early${bits})
        target_link_libraries(${guest} PRIVATE run_blas${bits} Threads::Threads ${CMAKE_DL_LIBS})
    endforeach()
endforeach()
# Its table of symbols has the older form.
target_link_options(run_blas64 PRIVATE LINKER:--hash-style=sysv)

include(CheckLinkerFlag)
check_linker_flag(C -fsanitize=address MORSE_HAS_ADDRESS_SANITIZER)
if(MORSE_HAS_ADDRESS_SANITIZER)
    add_executable(run_sanitized guest.c)
    target_link_libraries(run_sanitized PRIVATE -fsanitize=address run_blas32 Threads::Threads ${CMAKE_DL_LIBS})
endif()

add_test(NAME run.command COMMAND "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_run.py"
    $<TARGET_FILE:morse_cli> $<TARGET_FILE:morse> "${CMAKE_CURRENT_BINARY_DIR}/..")
# Arguments, results, exceptions and jumps pass through the stubs of the report.
add_test(NAME run.transparent COMMAND morse_cli run --report -- $<TARGET_FILE:morse_tests> --gtest_brief=1
    --gtest_filter=IllegalArguments.*:Level1.BlockEdges/?dot*:Level1.BlockEdges/?rot*:*.EveryOptionWhenTiny/*)
set_tests_properties(run.command run.transparent PROPERTIES TIMEOUT 600)
