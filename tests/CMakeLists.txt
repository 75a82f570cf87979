# Black-box tests of libmorse.so. See docs/testing.md.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
find_package(Threads REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(morse_test_support STATIC ${support_sources})
target_include_directories(morse_test_support PUBLIC .)
target_compile_features(morse_test_support PUBLIC cxx_std_20)
# Routines are looked up by name, so the linker sees no need for the library.
target_link_options(morse_test_support PUBLIC LINKER:--no-as-needed)
target_link_libraries(morse_test_support PUBLIC morse Threads::Threads ${CMAKE_DL_LIBS})
# Instrumented oracles would take longer than the library that they check.
if(MORSE_SANITIZE)
    target_compile_options(morse_test_support PRIVATE -O2 -fno-sanitize=all)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS blas/*.cpp interface/*.cpp lapack/*.cpp process/*.cpp)
add_executable(morse_tests ${test_sources})
target_link_libraries(morse_tests PRIVATE morse_test_support GTest::gtest_main)
# The loops that take time are all in the support library.
target_compile_options(morse_tests PRIVATE -O0)
target_compile_definitions(morse_tests PRIVATE
    MORSE_REFERENCE_LAPACK="${MORSE_LAPACK_TESTERS_DIR}/liblapack.so.3")

add_subdirectory(hosts)
add_subdirectory(market)
add_subdirectory(tile)
add_subdirectory(spectral)
if(morse_with_int64)
    add_subdirectory(int64)
endif()
if(morse_with_starpu)
    add_subdirectory(distributed)
endif()

# morse_test(NAME RUN pattern... [EXCEPT pattern...] [WITH variable=value...] [SANITIZE])
# SANITIZE adds the label of the tests that suit a build with sanitizers.
function(morse_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg SANITIZE "" "RUN;EXCEPT;WITH")
    list(JOIN arg_RUN ":" run)
    list(JOIN arg_EXCEPT ":" except)
    add_test(NAME ${name} COMMAND morse_tests --gtest_brief=1 "--gtest_filter=${run}-${except}")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${arg_WITH}" TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
    if(arg_SANITIZE)
        set_tests_properties(${name} PROPERTIES LABELS sanitize)
    endif()
endfunction()

set(blas Level?.* Values.* Placement.*)
set(small_blas Level?.Every* Level3.RegisterTileEdges/*)
set(small_lapack Residuals.* Small/Breakdown.*)
set(large_lapack LargeResiduals.* Large/Breakdown.*)
set(inverses Inverse.* Batched.*)
set(threads Fork.* Callers.* Workers.* Stack.* Scratch.*)
set(hosts Loading.* ThreadCount.* OpenMpHost.* Handler.* Settings.*)

# A processor that lacks an instruction set runs its best one instead.
foreach(isa avx512 avx2 portable scalar)
    set(if_instrumented "")
    if(isa MATCHES "^avx")
        set(if_instrumented SANITIZE)
    endif()
    morse_test(blas.small.${isa} RUN ${small_blas} WITH MORSE_ISA=${isa} ${if_instrumented})
    morse_test(blas.large.${isa} RUN ${blas} EXCEPT ${small_blas} WITH MORSE_ISA=${isa})
    morse_test(extensions.${isa} RUN Extension.* Auxiliary.* WITH MORSE_ISA=${isa} ${if_instrumented})
    morse_test(inverses.${isa} RUN ${inverses} WITH MORSE_ISA=${isa} MORSE_NUM_THREADS=3 ${if_instrumented})
    morse_test(compact.${isa} RUN Compact.* WITH MORSE_ISA=${isa} MORSE_NUM_THREADS=3)
    morse_test(lapack.small.${isa} RUN ${small_lapack} WITH MORSE_ISA=${isa})
endforeach()
foreach(isa avx2 portable scalar)
    morse_test(lapack.large.${isa} RUN LargeResiduals.Hundreds/?potrf LargeResiduals.Hundreds/?gesv
        WITH MORSE_ISA=${isa})
endforeach()
morse_test(lapack.large RUN ${large_lapack})
morse_test(lapack.accuracy RUN Accuracy.*)
morse_test(lapack.orthogonal RUN Orthogonal.*)
morse_test(lapack.orthogonal.tile16 RUN Orthogonal.Hard* WITH MORSE_TILE_SIZE=16)
morse_test(lapack.indefinite RUN Indefinite.*)
morse_test(lapack.indefinite.tile5 RUN Indefinite.* EXCEPT *Hard* *Many*
    WITH MORSE_TILE_SIZE=5 MORSE_NUM_THREADS=3 MORSE_ISA=avx2 SANITIZE)

morse_test(lapack.tile8 RUN ${small_lapack} WITH MORSE_TILE_SIZE=8 MORSE_NUM_THREADS=3 SANITIZE)
morse_test(compact.tile8 RUN Compact.* EXCEPT Compact.Wide* WITH MORSE_TILE_SIZE=8 MORSE_NUM_THREADS=3 SANITIZE)
morse_test(compact.threads7 RUN Compact.Wide* WITH MORSE_NUM_THREADS=7 SANITIZE)
morse_test(compact.tile64 RUN Compact.Wide* Compact.FillIn* WITH MORSE_TILE_SIZE=64)
morse_test(lapack.tile13 RUN ${small_lapack} WITH MORSE_TILE_SIZE=13 MORSE_ISA=avx2)
morse_test(blas.threads3 RUN Level?.Threaded/d* Level3.Skinny/c* Level3.BlockEdges/s*
    WITH MORSE_NUM_THREADS=3 SANITIZE)
morse_test(lapack.threads3 RUN Residuals.EverySmallOrder/* LargeResiduals.Hundreds/d*
    WITH MORSE_NUM_THREADS=3 SANITIZE)
morse_test(extensions.threads3 RUN LargeExtension.Threaded/* WITH MORSE_NUM_THREADS=3)
morse_test(extensions.threads64 RUN LargeExtension.Threaded/d* WITH MORSE_NUM_THREADS=64)
morse_test(extensions.same_bits RUN LargeExtension.SameBits*)
morse_test(blas.threads64 RUN Level?.Threaded/z* Level3.Skinny/d* WITH MORSE_NUM_THREADS=64)
morse_test(lapack.threads64 RUN LargeResiduals.Hundreds/z* LargeResiduals.Thousands/s* Large/Breakdown.*
    WITH MORSE_NUM_THREADS=64)

morse_test(process.threads RUN ${threads} WITH MORSE_NUM_THREADS=3)
morse_test(process.hosts RUN ${hosts})
morse_test(process.refusal RUN Refusal.*)
morse_test(process.same_bits RUN SameBits.*)

# Python cannot load an instrumented library.
if(NOT MORSE_SANITIZE)
    set(nonfinite "${CMAKE_CURRENT_SOURCE_DIR}/nonfinite")
    add_test(NAME nonfinite.sweep
        COMMAND "${MORSE_PYTHON}" -B "${nonfinite}/sweep.py" "$<TARGET_FILE:morse>" --header "${morse_lapack_header}"
            --orders 2 3 7 --rounds 1)
    add_test(NAME nonfinite.near_overflow
        COMMAND "${MORSE_PYTHON}" -B "${nonfinite}/sweep.py" "$<TARGET_FILE:morse>" --header "${morse_lapack_header}"
            --routines "c.*(ev|svd|ein|gels).*" --values 3.3e38 --orders 2 7 --rounds 2)
    add_test(NAME nonfinite.guards
        COMMAND "${MORSE_PYTHON}" -B "${nonfinite}/check_guards.py" "$<TARGET_FILE:morse>" "${morse_lapack_header}")
endif()

# Every suite that is not named above.
morse_test(interface RUN * SANITIZE
    EXCEPT ${blas} ${small_lapack} ${large_lapack} ${threads} ${hosts} Refusal.* SameBits.*
        *Extension.* Auxiliary.* *Accuracy.* Orthogonal.* Indefinite.* Compact.* ${inverses})

file(GLOB internal_sources CONFIGURE_DEPENDS internal/*.cpp)
if(internal_sources)
    add_executable(morse_internal_tests ${internal_sources})
    target_link_libraries(morse_internal_tests PRIVATE morse_objects GTest::gtest_main)
    target_include_directories(morse_internal_tests PRIVATE .)
    add_test(NAME internal COMMAND morse_internal_tests --gtest_brief=1)
    set_tests_properties(internal PROPERTIES LABELS sanitize TIMEOUT 900)
endif()

add_subdirectory(gpu)
add_subdirectory(sparse)
add_subdirectory(bits)
if(TARGET morse_run AND NOT MORSE_SANITIZE)
    add_subdirectory(run)
    add_subdirectory(differential)
endif()
