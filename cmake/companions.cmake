# The libraries that give MORSE further names. Makes:
#   morse_scipy       libmorse_scipy.so, with the names in NumPy's and SciPy's wheels
#   morse_stand_ins   the folder lib/morse, with libblas.so.3 and its kin

# A library whose functions jump to libmorse's. derive_aliases.cmake explains the arguments.
function(morse_add_aliases name pattern except alias)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/derive_aliases.cmake")
    add_custom_command(
        OUTPUT "${source}"
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:morse>" "-DPATTERN=${pattern}"
            "-DEXCEPT=${except}" "-DALIAS=${alias}" "-DOUTPUT=${source}" -P "${script}"
        DEPENDS morse "${script}"
        COMMENT "Deriving the names of ${name}"
        VERBATIM)
    add_library(${name} SHARED "${source}" ${ARGN})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE morse)
    target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:-z,lazy)
endfunction()

if(morse_has_jumps)
    morse_add_aliases(morse_scipy "^.+$" "_64$" "scipy_\\0" interface/aliases/scipy_dots.cpp)
    set_target_properties(morse_scipy PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
endif()

# A stand-in is empty, and needs the library that has the routines. A link would have the wrong soname.
set(morse_stand_in_dir "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/morse")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/stand_in.c" CONTENT "typedef int stand_in;\n")
file(MAKE_DIRECTORY "${morse_stand_in_dir}")
add_custom_target(morse_stand_ins)
set(morse_stand_ins "")
foreach(width IN ITEMS "" ${morse_width64})
    foreach(name blas cblas lapack lapacke)
        set(target morse_${name}${width})
        add_library(${target} SHARED "${PROJECT_BINARY_DIR}/stand_in.c")
        target_link_libraries(${target} PRIVATE morse${width})
        target_link_options(${target} PRIVATE LINKER:--no-as-needed)
        set_target_properties(${target} PROPERTIES
            OUTPUT_NAME ${name}${width}
            SUFFIX .so.3
            LIBRARY_OUTPUT_DIRECTORY "${morse_stand_in_dir}"
            LINK_DEPENDS_NO_SHARED ON
            BUILD_WITH_INSTALL_RPATH ON
            INSTALL_RPATH "$ORIGIN/..")
        file(CREATE_LINK ../libmorse${width}.so "${morse_stand_in_dir}/lib${name}${width}.so" SYMBOLIC)
        add_dependencies(morse_stand_ins ${target})
        list(APPEND morse_stand_ins ${name}${width})
    endforeach()
endforeach()
