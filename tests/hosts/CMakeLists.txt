# Programs and libraries that the tests start or preload.

include_directories(..)

add_executable(plain_host plain_host.cpp)
target_link_libraries(plain_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(host digest_host starved_host)
    add_executable(${host} ${host}.cpp)
    target_link_libraries(${host} PRIVATE morse_test_support)
endforeach()

foreach(library early_and_late other_blas own_handler waiting_constructor)
    add_library(${library} MODULE ${library}.cpp)
endforeach()
target_link_libraries(early_and_late PRIVATE ${CMAKE_DL_LIBS})

add_library(intel_blas SHARED intel_blas.c)
add_executable(gnu_dots complex_dots.c)
add_executable(intel_dots complex_dots.c)
add_library(intel_plugin MODULE complex_dots.c)
target_link_libraries(gnu_dots PRIVATE intel_blas)
foreach(host intel_dots intel_plugin)
    target_compile_definitions(${host} PRIVATE BY_ADDRESS)
    target_link_libraries(${host} PRIVATE intel_blas)
endforeach()

# scripts/prove builds it with LLVM's flang too.
add_executable(fortran_host fortran_host.f90)
target_link_libraries(fortran_host PRIVATE morse)
add_test(NAME process.fortran COMMAND fortran_host)

add_executable(openmp_host openmp_host.cpp)
target_compile_options(openmp_host PRIVATE -fopenmp)
target_link_libraries(openmp_host PRIVATE -fopenmp ${CMAKE_DL_LIBS})
set(openmp_hosts [["openmp_host"]])

find_program(MORSE_CLANG clang++)
if(MORSE_CLANG)
    set(llvm_command "${MORSE_CLANG}" -std=c++20 -O1 -fopenmp=libomp "-I${CMAKE_CURRENT_SOURCE_DIR}/..")
    file(CONFIGURE OUTPUT empty.cpp CONTENT "int main() {}\n")
    execute_process(COMMAND ${llvm_command} empty.cpp -o empty
        WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE llvm_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(MORSE_CLANG AND llvm_status EQUAL 0)
    set(llvm_host "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/llvm_openmp_host")
    add_custom_command(OUTPUT "${llvm_host}"
        COMMAND ${llvm_command} "${CMAKE_CURRENT_SOURCE_DIR}/openmp_host.cpp" -o "${llvm_host}" -ldl
        DEPENDS openmp_host.cpp common.hpp
        VERBATIM)
    string(APPEND openmp_hosts [[,"llvm_openmp_host"]])
else()
    message(WARNING "Without clang++ and libomp, hosts that use LLVM's OpenMP are not tested")
endif()

add_custom_target(morse_test_hosts DEPENDS ${llvm_host})
add_dependencies(morse_test_hosts
    plain_host digest_host starved_host early_and_late other_blas own_handler openmp_host
    gnu_dots intel_dots intel_plugin waiting_constructor)
add_dependencies(morse_tests morse_test_hosts)
target_compile_definitions(morse_tests PRIVATE
    MORSE_LIBRARY_FILE="$<TARGET_FILE:morse>"
    MORSE_HOSTS_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    "MORSE_OPENMP_HOSTS=${openmp_hosts}")
