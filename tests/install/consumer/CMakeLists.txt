# A user's project, which finds the installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C Fortran)
enable_testing()

find_package(morse ${EXPECTED_VERSION} EXACT REQUIRED)

foreach(source solve.c with_module.f90)
    foreach(library morse static)
        add_executable(${source}.${library} ${source})
        target_link_libraries(${source}.${library} PRIVATE morse::${library})
        add_test(NAME ${source}.${library} COMMAND ${source}.${library} ${EXPECTED_VERSION})
    endforeach()
endforeach()

# As a project does that knows nothing of MORSE.
set(ENV{PKG_CONFIG_PATH} "${LIBDIR}/morse/pkgconfig")
set(BLA_PREFER_PKGCONFIG ON)
find_package(LAPACK REQUIRED)
add_executable(by_find_lapack without_module.f90)
target_link_libraries(by_find_lapack PRIVATE LAPACK::LAPACK BLAS::BLAS)
add_test(NAME by_find_lapack COMMAND by_find_lapack ${EXPECTED_VERSION})

if(TARGET morse::morse64)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(lapacke64 REQUIRED IMPORTED_TARGET lapacke64)
    foreach(library morse::morse64 PkgConfig::lapacke64)
        string(MAKE_C_IDENTIFIER ${library} program)
        add_executable(${program} plain.c)
        target_link_libraries(${program} PRIVATE ${library})
        add_test(NAME ${program} COMMAND ${program})
    endforeach()
endif()
