# netlib's own test programs, run against libmorse by preload. See docs/testing.md.

set(preload "$<TARGET_FILE:morse>")
set(width "")
if(MORSE_SANITIZE)
    # The programs are not instrumented, and AddressSanitizer must be loaded first.
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so
        OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(preload "${asan}:${preload}")
endif()

set(MORSE_NETLIB64_PRECISIONS d CACHE STRING "Those in which LAPACK's tests run with 64-bit integers, up to sdcz")

# Adds netlib.<name>.<group> for each of GROUPS, run with the variables in SETTINGS.
function(morse_add_netlib_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GROUPS;SETTINGS")
    foreach(group IN LISTS arg_GROUPS)
        add_test(NAME netlib.${name}.${group}
            COMMAND "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/run_netlib.py" ${group} ${arg_SETTINGS}
                --preload "${preload}"
                --blas-testers "${MORSE_BLAS${width}_TESTERS_DIR}"
                --lapack-testers "${MORSE_LAPACK${width}_TESTERS_DIR}"
                --output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
        set_tests_properties(netlib.${name}.${group} PROPERTIES
            LABELS netlib SKIP_RETURN_CODE 77 ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
    endforeach()
endfunction()

set(all_groups blas cblas linear eigen)
# The inputs stop at order 50, so only small tiles take them through the code that large problems run.
set(small_tiles MORSE_TILE_SIZE=8 MORSE_NUM_THREADS=4)

morse_add_netlib_tests(default GROUPS ${all_groups})
morse_add_netlib_tests(tiles GROUPS ${all_groups} SETTINGS ${small_tiles})
# Where there is AVX-512, it is the default.
foreach(isa avx2 portable)
    morse_add_netlib_tests(${isa} GROUPS ${all_groups} SETTINGS MORSE_ISA=${isa})
endforeach()
morse_add_netlib_tests(scalar GROUPS blas cblas linear SETTINGS MORSE_ISA=scalar)
set_property(TEST netlib.default.blas netlib.default.cblas APPEND PROPERTY LABELS sanitize)

if(NOT MORSE_SANITIZE)
    set(preload "$<TARGET_FILE_DIR:morse_simulated_gpu>/$<TARGET_SONAME_FILE_NAME:morse>")
    morse_add_netlib_tests(gpu GROUPS linear SETTINGS MORSE_GPUS=1 MORSE_TILE_SIZE=16 MORSE_NUM_THREADS=1 --precisions dc)
endif()

if(morse_with_int64)
    set(width 64)
    set(preload "")
    morse_add_netlib_tests(stand_ins64 GROUPS blas linear SETTINGS "LD_LIBRARY_PATH=${morse_stand_in_dir}" --precisions d)
endif()

# The programs call the plain names, which these libraries map to the suffixed ones.
if(morse_with_int64 AND morse_has_jumps)
    morse_add_aliases(morse_mapped64 "^(.+)_64(_?)$" "xerbla_64|^(ilaenv|ilaenv2stage|iparmq)_64" "\\1\\2")
    add_library(morse_hooks64 SHARED hooks64.cpp)
    target_include_directories(morse_hooks64 PRIVATE "${PROJECT_SOURCE_DIR}")
    # For the programs that have no ilaenv_.
    target_link_libraries(morse_hooks64 PRIVATE "${morse_reference_rest64}")
    add_dependencies(morse_hooks64 morse_archives)
    set(preload "$<TARGET_FILE:morse_hooks64>:$<TARGET_FILE:morse_mapped64>:$<TARGET_FILE:morse>")
    morse_add_netlib_tests(int64 GROUPS blas cblas)
    morse_add_netlib_tests(int64 GROUPS linear eigen SETTINGS --precisions "${MORSE_NETLIB64_PRECISIONS}")
endif()

add_test(NAME netlib.readers COMMAND "${MORSE_PYTHON}" -B -m unittest test_readers
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(netlib.readers PROPERTIES LABELS netlib)
