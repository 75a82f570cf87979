# The GPU executor, and libmorse_cuda.so, which puts it on CUDA. libmorse.so opens that from its own folder.

morse_add_part(morse_gpu_executor
    bits.cpp couriers.cpp graph.cpp operations.cpp plugin.cpp residence.cpp scheduler.cpp sparse.cpp
    staging.cpp tile_cache.cpp)
set_target_properties(morse_gpu_executor PROPERTIES EXCLUDE_FROM_ALL ON)

# A plug-in of the executor and the device layer in the given sources.
function(morse_add_gpu_plugin name)
    add_library(${name} MODULE ${ARGN} $<TARGET_OBJECTS:morse_gpu_executor>)
    set(exports "${PROJECT_SOURCE_DIR}/src/gpu/exports.map")
    target_link_libraries(${name} PRIVATE morse_library_flags Threads::Threads)
    target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}")
    if(NOT MORSE_SANITIZE)
        target_link_options(${name} PRIVATE LINKER:-z,defs -static-libstdc++)
    endif()
    set_target_properties(${name} PROPERTIES OUTPUT_NAME morse_cuda LINK_DEPENDS "${exports}")
endfunction()

if(NOT morse_with_cuda)
    return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # It does not know that nvcc has this standard.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()

add_library(morse_cuda_kernels OBJECT cuda/elements.cu cuda/inverses.cu cuda/lu_leaf.cu cuda/qr_leaf.cu)
target_sources(morse_cuda_kernels PRIVATE cuda/bits.cu cuda/sparse_kernels.cu)
target_include_directories(morse_cuda_kernels PRIVATE "${PROJECT_SOURCE_DIR}/src")
# nvcc warns of the conversion of a view to a read-only one, though its constraint rules that case out.
target_compile_options(morse_cuda_kernels PRIVATE -diag-suppress=554)
set_target_properties(morse_cuda_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)

morse_add_gpu_plugin(morse_cuda cuda/device.cpp $<TARGET_OBJECTS:morse_cuda_kernels>)
# The driver comes first, so that without one the loader gives up before it maps the large libraries.
target_link_libraries(morse_cuda PRIVATE CUDA::cuda_driver CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::cudart_static)
# The driver is linked through a stub, whose folder must not be searched at run time.
set_target_properties(morse_cuda PROPERTIES
    LINKER_LANGUAGE CXX
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")
install(TARGETS morse_cuda LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
