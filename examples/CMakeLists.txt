# The tutorial and the other examples. solve.f90 knows nothing of MORSE, and scripts/demo builds it.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(morse_tutorial STATIC tutorial/tutorial.c)
target_link_libraries(morse_tutorial PUBLIC morse)
foreach(step RANGE 7)
    add_executable(step${step} tutorial/step${step}.c)
    target_link_libraries(step${step} PRIVATE morse_tutorial)
endforeach()

add_executable(levels tutorial/levels.f90)
target_link_libraries(levels PRIVATE morse)

add_executable(reachability reachability.c)
target_link_libraries(reachability PRIVATE morse)

add_executable(sparse_solve sparse/solve.c)
add_executable(sparse_callback sparse/callback.f90)
target_link_libraries(sparse_solve PRIVATE morse)
target_link_libraries(sparse_callback PRIVATE morse)
