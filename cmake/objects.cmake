# Compiles MORSE's own sources. Sets morse_parts, the object libraries that both libraries hold, and
# morse_part_objects, their files. Each library adds its own way to reach OpenMP.

function(morse_add_part name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE morse_library_flags)
    set_target_properties(${name} PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden
        VISIBILITY_INLINES_HIDDEN ON)
endfunction()

file(GLOB_RECURSE internal_sources CONFIGURE_DEPENDS
    src/core/*.cpp src/kernels/*.cpp src/runtime/*.cpp src/blas/*.cpp src/lapack/*.cpp src/tile/*.cpp
    src/batch/*.cpp src/descriptor/*.cpp src/spectral/*.cpp src/sparse/*.cpp src/bits/*.cpp)
list(FILTER internal_sources EXCLUDE REGEX "/openmp_(loaded|linked)\\.cpp$|/src/kernels/simd/")
file(GLOB_RECURSE interface_sources CONFIGURE_DEPENDS interface/*.cpp)
list(FILTER interface_sources EXCLUDE REGEX "/interface/aliases/")
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS src/kernels/simd/*.cpp)

# The Fortran module and the names of its procedures follow from the C prototypes.
set(morse_module_dir "${PROJECT_BINARY_DIR}/modules")
set(fortran_entries "${morse_module_dir}/entries.cpp")
file(GLOB public_headers CONFIGURE_DEPENDS include/morse*.h)
add_custom_command(
    OUTPUT "${morse_module_dir}/morse.f90" "${fortran_entries}"
    COMMAND "${CMAKE_COMMAND}" "-DCC=${CMAKE_C_COMPILER}" "-DHEADER=${PROJECT_SOURCE_DIR}/include/morse.h"
        "-DMODULE=${morse_module_dir}/morse.f90" "-DENTRIES=${fortran_entries}"
        -P "${PROJECT_SOURCE_DIR}/fortran/derive.cmake"
    DEPENDS ${public_headers} fortran/derive.cmake fortran/morse.f90.in
    COMMENT "Deriving the Fortran interface from morse.h"
    VERBATIM)
add_custom_target(morse_fortran_sources DEPENDS "${fortran_entries}")

if(MORSE_LAPACK_SOURCE_DIR)
    set(morse_lapack_header "${MORSE_LAPACK_SOURCE_DIR}/LAPACKE/include/lapack.h")
else()
    set(morse_lapack_header "${morse_lapacke_include_dir}/lapack.h")
endif()
set(guarded_entries "${PROJECT_BINARY_DIR}/reference/guarded_entries.cpp")
add_custom_command(
    OUTPUT "${guarded_entries}"
    COMMAND "${CMAKE_COMMAND}" "-DHEADER=${morse_lapack_header}" "-DTABLE=${PROJECT_SOURCE_DIR}/interface/guards.txt"
        "-DOUTPUT=${guarded_entries}" -P "${CMAKE_CURRENT_LIST_DIR}/derive_guards.cmake"
    DEPENDS "${morse_lapack_header}" interface/guards.txt cmake/derive_guards.cmake
    COMMENT "Deriving the guards against Inf and NaN from lapack.h"
    VERBATIM)

morse_add_part(morse_internals ${internal_sources})
morse_add_part(morse_interface ${interface_sources} "${fortran_entries}" "${guarded_entries}")
add_dependencies(morse_interface morse_fortran_sources)
set(morse_parts morse_internals morse_interface)

# BLAS and LAPACK again, with 64-bit integers. The names stay plain here; reference.cmake gives them their suffix.
if(morse_with_int64)
    set(standard_sources ${interface_sources})
    list(FILTER standard_sources EXCLUDE REGEX "/interface/(tile/|morse_|fortran|sparse|bits)")
    morse_add_part(morse_interface64 ${standard_sources} "${guarded_entries}")
    # Inline functions would otherwise have the same symbols in both copies.
    target_compile_definitions(morse_interface64 PRIVATE CBLAS_INT=int64_t interface=interface64)
    # objcopy cannot rename what is left to link-time optimisation.
    target_compile_options(morse_interface64 PRIVATE -fno-lto)
    add_dependencies(morse_interface64 morse_interface)
endif()

foreach(part MAJOR MINOR PATCH)
    set_property(SOURCE interface/morse_version.cpp APPEND PROPERTY
        COMPILE_DEFINITIONS MORSE_BUILD_VERSION_${part}=${PROJECT_VERSION_${part}})
endforeach()

# There are no -m flags: Highway's pragmas raise the instruction set for the kernels alone, so an inline
# function that they share with other code is baseline code, whichever copy the linker keeps.
set(highway_target_scalar HWY_SCALAR)
set(instruction_sets portable scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(highway_target_avx512 HWY_AVX3)
    set(highway_target_avx2 HWY_AVX2)
    set(highway_target_portable HWY_SSSE3)
    list(PREPEND instruction_sets avx512 avx2)
endif()

foreach(isa IN LISTS instruction_sets)
    morse_add_part(morse_simd_${isa} ${simd_sources})
    target_link_libraries(morse_simd_${isa} PRIVATE morse_highway)
    target_compile_definitions(morse_simd_${isa} PRIVATE HWY_COMPILE_ONLY_STATIC MORSE_TARGET=${isa})
    if(highway_target_${isa})
        target_compile_definitions(morse_simd_${isa} PRIVATE HWY_BASELINE_TARGETS=${highway_target_${isa}})
    endif()
    if(NOT isa STREQUAL scalar)
        set_target_properties(morse_simd_${isa} PROPERTIES MORSE_SUMS_IN_VECTORS ON)
    endif()
    list(APPEND morse_parts morse_simd_${isa})
endforeach()

# It holds no sums, and leaves its conversions to the vectoriser.
set_source_files_properties(src/blas/matrix_copy.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

# Highway asks for NEON with the cryptographic extension, of which the kernels use nothing. GCC does not extend that
# to implicit constructors, and then refuses to inline into them.
if(morse_is_gcc_on_arm)
    target_compile_options(morse_simd_portable PRIVATE -march=armv8-a+crypto)
endif()

# All instruction sets share their source, and instrumenting one takes minutes.
if(MORSE_SANITIZE AND avx2 IN_LIST instruction_sets)
    foreach(isa portable scalar)
        target_compile_options(morse_simd_${isa} PRIVATE -O0 -fno-sanitize=all)
    endforeach()
endif()

list(TRANSFORM morse_parts REPLACE "^(.+)$" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE morse_part_objects)

morse_add_part(morse_openmp_loaded src/runtime/openmp_loaded.cpp)
morse_add_part(morse_openmp_linked src/runtime/openmp_linked.cpp)

set(morse_module_sources "${morse_module_dir}/morse.f90")
foreach(name morse_bits morse_market morse_sparse)
    add_custom_command(
        OUTPUT "${morse_module_dir}/${name}.f90"
        COMMAND "${CMAKE_COMMAND}" "-DCC=${CMAKE_C_COMPILER}" -DNAME=${name} "-DHEADER=${PROJECT_SOURCE_DIR}/include/${name}.h"
            "-DMODULE=${morse_module_dir}/${name}.f90" -P "${PROJECT_SOURCE_DIR}/fortran/derive_bound.cmake"
        DEPENDS include/${name}.h fortran/derive_bound.cmake fortran/${name}.f90.in
        COMMENT "Deriving the Fortran interface from ${name}.h"
        VERBATIM)
    list(APPEND morse_module_sources "${morse_module_dir}/${name}.f90")
endforeach()
list(TRANSFORM morse_module_sources REPLACE "f90$" mod OUTPUT_VARIABLE morse_modules)

# The modules hold no procedures, so the libraries need nothing from their object files.
add_library(morse_fortran_module OBJECT ${morse_module_sources})
add_dependencies(morse_fortran_module morse_fortran_sources)
set_target_properties(morse_fortran_module PROPERTIES Fortran_MODULE_DIRECTORY "${morse_module_dir}")
