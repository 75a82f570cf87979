file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
find_package(Threads REQUIRED)

# It links no BLAS: each process opens the one library that it times.
add_executable(morse_bench_worker ${worker_sources})
target_compile_features(morse_bench_worker PRIVATE cxx_std_20)
target_link_libraries(morse_bench_worker PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(worker/peak.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

if(morse_with_starpu)
    add_executable(morse_bench_distributed distributed/traffic.cpp distributed/worker.cpp)
    target_link_libraries(morse_bench_distributed PRIVATE morse MPI::MPI_C ${CMAKE_DL_LIBS})
    add_dependencies(morse_bench_distributed morse_starpu)
endif()

if(morse_with_tests)
    add_library(morse_bench_faulty MODULE tests/faulty.cpp)
    set_target_properties(morse_bench_faulty PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_test(NAME bench.harness COMMAND "${MORSE_PYTHON}" -m unittest tests.test_harness tests.test_launch
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(bench.harness PROPERTIES ENVIRONMENT "MORSE_BUILD_DIR=${PROJECT_BINARY_DIR}")
endif()

add_executable(morse_bench_sparse sparse/worker.c)
target_link_libraries(morse_bench_sparse PRIVATE morse m)

add_executable(morse_tile_levels tile_levels.c)
target_link_libraries(morse_tile_levels PRIVATE morse)

if(morse_with_cuda)
    add_executable(morse_gpu_race gpu/race.cpp)
    target_include_directories(morse_gpu_race PRIVATE "${PROJECT_SOURCE_DIR}/src")
    # Our routines are looked up by name, so the linker sees no need for the library.
    target_link_options(morse_gpu_race PRIVATE LINKER:--no-as-needed)
    target_link_libraries(morse_gpu_race PRIVATE morse CUDA::cusolver CUDA::cublas CUDA::cudart_static Threads::Threads)

    add_executable(morse_gpu_sparse_race gpu/sparse_race.cpp)
    target_include_directories(morse_gpu_sparse_race PRIVATE "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(morse_gpu_sparse_race PRIVATE morse CUDA::cusparse CUDA::cublas CUDA::cudart_static)
endif()

add_executable(morse_call_overhead call_overhead.c)
target_link_libraries(morse_call_overhead PRIVATE morse)

# The library's objects let it leave GFNI unused.
if(morse_with_m4ri)
    add_executable(morse_bits_race bits.cpp)
    target_link_libraries(morse_bits_race PRIVATE morse_objects morse_m4ri)
endif()
