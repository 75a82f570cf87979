# A user's project, which builds MORSE as a part of itself.
cmake_minimum_required(VERSION 3.22)
project(fetching LANGUAGES CXX Fortran)

include(FetchContent)
FetchContent_Declare(morse GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(morse)

add_executable(solve "${morse_SOURCE_DIR}/examples/solve.f90")
target_link_libraries(solve PRIVATE morse::morse)

add_executable(solve_statically "${morse_SOURCE_DIR}/examples/solve.f90")
target_link_libraries(solve_statically PRIVATE morse::static)
