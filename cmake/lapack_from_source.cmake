# Builds the reference archives from MORSE_LAPACK_SOURCE_DIR, which is only read, inside the build tree.

include(ExternalProject)

set(morse_lapacke_include_dir "${PROJECT_BINARY_DIR}/reference-lapack/include")
file(MAKE_DIRECTORY "${morse_lapacke_include_dir}")

foreach(width IN ITEMS "" ${morse_width64})
    set(prefix "${PROJECT_BINARY_DIR}/reference-lapack${width}")
    set(archives lapack lapacke tmglib)
    list(TRANSFORM archives REPLACE "^.+$" "${prefix}/lib/lib\\0${width}.a")
    set(morse_reference_archives${width} ${archives})
    ExternalProject_Add(morse_lapack_from_source${width}
        SOURCE_DIR "${MORSE_LAPACK_SOURCE_DIR}"
        PREFIX "${prefix}"
        CMAKE_ARGS
            "-DCMAKE_INSTALL_PREFIX=${prefix}"
            -DCMAKE_INSTALL_LIBDIR=lib
            -DCMAKE_BUILD_TYPE=Release
            -DCMAKE_POLICY_VERSION_MINIMUM=3.5
            -DCMAKE_POSITION_INDEPENDENT_CODE=ON
            "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
            "-DCMAKE_C_FLAGS=${CMAKE_C_FLAGS}"
            "-DCMAKE_C_FLAGS_RELEASE=${CMAKE_C_FLAGS_RELEASE}"
            "-DCMAKE_Fortran_COMPILER=${CMAKE_Fortran_COMPILER}"
            # Without -frecursive, large local arrays are static, and so shared between threads.
            "-DCMAKE_Fortran_FLAGS=${CMAKE_Fortran_FLAGS} -frecursive"
            "-DCMAKE_Fortran_FLAGS_RELEASE=${CMAKE_Fortran_FLAGS_RELEASE}"
            -DBUILD_SHARED_LIBS=OFF
            -DBUILD_TESTING=OFF
            -DBUILD_DEPRECATED=ON
            -DBUILD_INDEX64=$<BOOL:${width}>
            -DBUILD_INDEX64_EXT_API=OFF
            -DLAPACKE=ON
            -DLAPACKE_WITH_TMG=ON
        # A packager's DESTDIR is meant for MORSE, not for this step.
        INSTALL_COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR "${CMAKE_COMMAND}" --install .
        BUILD_BYPRODUCTS ${archives}
        USES_TERMINAL_BUILD ON)
endforeach()

if(morse_with_int64)
    add_dependencies(morse_lapack_from_source morse_lapack_from_source64)
endif()
