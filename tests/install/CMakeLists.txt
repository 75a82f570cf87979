# The installed tree, used as its users would, and the names and dependencies of libmorse.so.

# An instrumented library needs the sanitizers' flags in every program that links it.
if(MORSE_SANITIZE)
    return()
endif()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
set(libdir "${prefix}/${CMAKE_INSTALL_LIBDIR}")

function(morse_add_install_test name)
    add_test(NAME install.${name} COMMAND ${ARGN})
    set_tests_properties(install.${name} PROPERTIES LABELS install FIXTURES_REQUIRED installed)
endfunction()

add_test(NAME install.into_prefix COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install_and_move.sh"
    "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${prefix}")
set_tests_properties(install.into_prefix PROPERTIES LABELS install FIXTURES_SETUP installed)

set(sources solve.c own_handlers.c with_module.f90 without_module.f90)
if(TARGET morse_aliases64)
    list(APPEND sources int64.c)
endif()
foreach(source IN LISTS sources)
    set(compiler "${CMAKE_Fortran_COMPILER}")
    if(source MATCHES "\\.c$")
        set(compiler "${CMAKE_C_COMPILER}")
    endif()
    foreach(linkage shared static)
        morse_add_install_test(pkg_config.${linkage}.${source}
            "${CMAKE_CURRENT_SOURCE_DIR}/run_by_pkg_config.sh" "${MORSE_PKG_CONFIG}" "${libdir}" ${linkage}
            "${compiler}" "${CMAKE_CURRENT_SOURCE_DIR}/consumer/${source}")
    endforeach()
endforeach()

find_program(MORSE_CLANG_C clang)
if(MORSE_CLANG_C)
    foreach(source solve.c own_handlers.c)
        morse_add_install_test(clang.${source}
            "${CMAKE_CURRENT_SOURCE_DIR}/run_by_pkg_config.sh" "${MORSE_PKG_CONFIG}" "${libdir}" shared
            "${MORSE_CLANG_C}" "${CMAKE_CURRENT_SOURCE_DIR}/consumer/${source}")
    endforeach()
endif()

if(TARGET morse_starpu)
    morse_add_install_test(pkg_config.archive.out_of_core.c
        "${CMAKE_CURRENT_SOURCE_DIR}/run_by_pkg_config.sh" "${MORSE_PKG_CONFIG}" "${libdir}" archive
        "${CMAKE_C_COMPILER}" "${CMAKE_CURRENT_SOURCE_DIR}/consumer/out_of_core.c")
endif()

foreach(width IN ITEMS "" ${morse_width64})
    morse_add_install_test(stand_ins${width} "${CMAKE_CURRENT_SOURCE_DIR}/run_by_stand_ins.sh" "${libdir}"
        "${CMAKE_Fortran_COMPILER}" "${PROJECT_SOURCE_DIR}/examples/solve.f90" ${width})
endforeach()
morse_add_install_test(names "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_names.py" "${libdir}")

# Compiled here too, for the warnings and so that the linters know their flags.
list(FILTER sources INCLUDE REGEX "\\.c$")
list(APPEND sources out_of_core.c plain.c)
list(TRANSFORM sources PREPEND consumer/)
add_library(morse_consumer_sources OBJECT ${sources})
target_link_libraries(morse_consumer_sources PRIVATE morse)

morse_add_install_test(find_package "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/consumer" "${CMAKE_CURRENT_BINARY_DIR}/consumer"
    --build-generator "${CMAKE_GENERATOR}"
    --build-options "-DCMAKE_PREFIX_PATH=${prefix}" "-DEXPECTED_VERSION=${PROJECT_VERSION}" "-DLIBDIR=${libdir}"
        "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" "-DCMAKE_Fortran_COMPILER=${CMAKE_Fortran_COMPILER}"
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error)

if(TARGET morse_cli)
    set(check_command "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_command.py")
    morse_add_install_test(command.installed
        ${check_command} "${prefix}/${CMAKE_INSTALL_BINDIR}/morse" ${PROJECT_VERSION})
    morse_add_install_test(command.built ${check_command} "$<TARGET_FILE:morse_cli>" ${PROJECT_VERSION})
endif()

# The system's libraries are the measure only of a build that was made from them.
if(NOT MORSE_LAPACK_SOURCE_DIR)
    cmake_path(GET MORSE_LAPACKE_ARCHIVE PARENT_PATH system_libdir)
    morse_add_install_test(exports "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_exports.py"
        "${libdir}" "${MORSE_BLAS_TESTERS_DIR}/libblas.so.3" "${MORSE_LAPACK_TESTERS_DIR}/liblapack.so.3"
        "${system_libdir}/liblapacke.so.3" "${system_libdir}/libtmglib.so.3")
endif()
