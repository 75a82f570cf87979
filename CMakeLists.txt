cmake_minimum_required(VERSION 3.22)

# The kernels are unrolled by hand, so -O3 would only add code and compile time.
foreach(language C CXX Fortran)
    set(CMAKE_${language}_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "${language} flags of a Release build")
endforeach()

project(morse VERSION 0.1.0 DESCRIPTION "A drop-in BLAS, CBLAS, LAPACK and LAPACKE" LANGUAGES C CXX Fortran)

if(PROJECT_IS_TOP_LEVEL)
    set(auto_if_alone AUTO)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
    endif()
else()
    set(auto_if_alone OFF)
    # The enclosing project keeps its build type, but a BLAS is of no use unless it is optimised.
    if(NOT CMAKE_BUILD_TYPE)
        add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O2;-DNDEBUG>")
    endif()
endif()

option(MORSE_WERROR "Treat compiler warnings as errors" OFF)
option(MORSE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(MORSE_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(MORSE_BUILD_EXAMPLES "Build the tutorial" ${PROJECT_IS_TOP_LEVEL})
set(MORSE_BUILD_CLI AUTO CACHE STRING "Build the morse command: ON, OFF, or AUTO (when CLI11 is found)")
set(MORSE_BUILD_INT64 AUTO CACHE STRING "Build the interface for 64-bit integers: ON, OFF, or AUTO")
set(MORSE_BUILD_STARPU AUTO CACHE STRING "Build the plug-in for MPI and out of core: ON, OFF, or AUTO")
set(MORSE_BUILD_CUDA AUTO CACHE STRING "Build the GPU plug-in: ON, OFF, or AUTO (when the CUDA toolkit is found)")
set(MORSE_BUILD_TESTS ${auto_if_alone} CACHE STRING "Build the tests: ON, OFF, or AUTO (when what they need is found)")
set(MORSE_HIGHWAY_SOURCE_DIR "" CACHE PATH "Highway's source tree, instead of its installed headers")
set(MORSE_LAPACK_SOURCE_DIR "" CACHE PATH "Reference LAPACK's source tree, instead of its installed archives")

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/dependencies.cmake)
include(cmake/objects.cmake)
include(cmake/reference.cmake)
include(cmake/libraries.cmake)
include(cmake/companions.cmake)
include(cmake/suffixed_headers.cmake)
include(cmake/install.cmake)

add_subdirectory(src/gpu)

if(morse_with_starpu)
    add_subdirectory(src/starpu)
endif()

if(morse_with_cli)
    add_subdirectory(watch)
    add_subdirectory(cli)
endif()

if(MORSE_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()

if(morse_with_tests)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tests/install)
    add_subdirectory(lapack_tests)
    add_subdirectory(tests/clients)
endif()

if(MORSE_BUILD_BENCH)
    add_subdirectory(bench)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
endif()
