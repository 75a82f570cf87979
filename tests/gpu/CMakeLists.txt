# The GPU executor on a simulated device. See docs/testing.md.

# Through this link the library finds the simulated plug-in beside it.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/simulated")
morse_add_gpu_plugin(morse_simulated_gpu simulator.cpp)
target_link_libraries(morse_simulated_gpu PRIVATE morse_objects)
target_compile_options(morse_simulated_gpu PRIVATE -O0)
set_target_properties(morse_simulated_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")
add_custom_command(TARGET morse_simulated_gpu POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE:morse>" "${folder}/$<TARGET_SONAME_FILE_NAME:morse>"
    VERBATIM)
if(morse_with_starpu)
    add_custom_command(TARGET morse_simulated_gpu POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE:morse_starpu>" "${folder}/libmorse_starpu.so"
        VERBATIM)
endif()

add_executable(morse_gpu_tests offload_test.cpp sparse_test.cpp trouble_test.cpp)
target_link_libraries(morse_gpu_tests PRIVATE morse GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_options(morse_gpu_tests PRIVATE -O0)

if(morse_with_cuda)
    add_executable(morse_cuda_tests cuda_test.cpp)
    target_link_libraries(morse_cuda_tests PRIVATE morse_test_support GTest::gtest_main CUDA::cudart_static)
    target_compile_options(morse_cuda_tests PRIVATE -O1)
endif()

# morse_gpu_test(NAME PROGRAM FILTER variable=value... [SANITIZE])
function(morse_gpu_test name program filter)
    cmake_parse_arguments(PARSE_ARGV 3 arg SANITIZE "" "")
    add_test(NAME gpu.${name} COMMAND ${program} --gtest_brief=1 "--gtest_filter=${filter}")
    set_tests_properties(gpu.${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests"
        ENVIRONMENT "LD_LIBRARY_PATH=${folder};MORSE_GPUS=1;MORSE_TILE_SIZE=8;MORSE_NUM_THREADS=1;${arg_UNPARSED_ARGUMENTS}")
    if(arg_SANITIZE)
        set_tests_properties(gpu.${name} PROPERTIES LABELS sanitize)
    endif()
endfunction()

set(routines "Level3.RegisterTileEdges/z*:Residuals.EverySmallOrder/z*:Inverse.*:Batched.Inverts*:Small/Breakdown.*")
set(few "Level3.RegisterTileEdges/d*:Residuals.EverySmallOrder/dge*:Residuals.EverySmallOrder/dpo*")
morse_gpu_test(offload morse_gpu_tests Offload.* MORSE_VERBOSE=1 MORSE_NUM_THREADS=3)
# With the real plug-in, which most machines have no driver for.
morse_gpu_test(any_machine morse_gpu_tests Offload.CallersTakeTurns LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib)
morse_gpu_test(trouble morse_gpu_tests *Trouble.*)
morse_gpu_test(sparse morse_sparse_tests Solver.*:Eigen.* MORSE_TEST_DEVICE=gpu)
morse_gpu_test(sparse_arrays morse_gpu_tests GpuSparse.*)
morse_gpu_test(routines morse_tests "${routines}")
morse_gpu_test(accuracy morse_tests *Accuracy.* MORSE_TILE_SIZE=40)
morse_gpu_test(streaming morse_tests "${few}" SIMULATED_GPU_MEMORY=40000 MORSE_GPUS=2 SANITIZE)
morse_gpu_test(refusals morse_tests "${few}" SIMULATED_GPU_REFUSALS=30 MORSE_GPUS=3 MORSE_TILE_SIZE=20 MORSE_NUM_THREADS=3)
morse_gpu_test(descriptors morse_tile_tests "TileRoutine.*:TileAlgorithm*" MORSE_TILE_SIZE=12 MORSE_GPUS=2 SIMULATED_GPU_MEMORY=100000)

# Each rank's trace must show tasks on a device.
if(morse_with_starpu AND TARGET morse_cli)
    add_test(NAME gpu.ranks COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_ranks.sh" "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:morse_cli>)
    set_tests_properties(gpu.ranks PROPERTIES TIMEOUT 600
        ENVIRONMENT "${morse_mpi_environment};LD_LIBRARY_PATH=${folder};MORSE_GPUS=1")
endif()

# The sanitizers cannot follow fibers.
if(NOT MORSE_SANITIZE)
    add_executable(morse_kernel_tests emulated/fibers.cpp emulated/kernels.cpp emulated/kernels_test.cpp)
    target_sources(morse_kernel_tests PRIVATE emulated/bits_test.cpp emulated/sparse_test.cpp)
    target_link_libraries(morse_kernel_tests PRIVATE morse_bit_oracle)
    target_include_directories(morse_kernel_tests BEFORE PRIVATE emulated)
    target_link_libraries(morse_kernel_tests PRIVATE morse_objects GTest::gtest_main)
    target_compile_options(morse_kernel_tests PRIVATE -O0)
    # nvcc judges this code, and its habits are not the host's.
    set_source_files_properties(emulated/kernels.cpp PROPERTIES COMPILE_OPTIONS "-w")
    add_test(NAME gpu.kernels COMMAND morse_kernel_tests --gtest_brief=1)
    set_tests_properties(gpu.kernels PROPERTIES TIMEOUT 900)
endif()
