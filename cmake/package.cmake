# `cpack` makes a Debian package that offers MORSE as the system's BLAS and LAPACK.

set(alternatives ${morse_stand_ins})
list(FILTER alternatives INCLUDE REGEX "^(blas|lapack)(64)?$")
list(TRANSFORM alternatives REPLACE "^.+$" "lib\\0.so.3")
list(JOIN alternatives ", " CPACK_DEBIAN_PACKAGE_PROVIDES)
list(JOIN alternatives " " alternatives)

set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/packaging/triggers")
foreach(script postinst prerm)
    configure_file(packaging/${script}.in packaging/${script} @ONLY)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/packaging/${script}")
endforeach()

# dpkg-shlibdeps would demand MPI and CUDA, which only the plug-ins need, and would miss OpenMP.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
string(REGEX MATCH "^[0-9]+" gcc "${CMAKE_Fortran_COMPILER_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libc6 (>= ${libc}), libgcc-s1, libgfortran5 (>= ${gcc}), libgomp1, libstdc++6 (>= ${gcc})")
if(morse_with_starpu)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libstarpu-dev)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME libmorse)
set(CPACK_PACKAGE_CONTACT "The MORSE authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "It becomes the system's libblas.so.3 and liblapack.so.3 through update-alternatives.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
