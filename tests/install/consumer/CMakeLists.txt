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
