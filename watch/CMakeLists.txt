# libmorse_run.so, which `morse run` puts in front of the library. See docs/architecture.md.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(stubs x86_64.S)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(stubs aarch64.S)
else()
    return()
endif()
enable_language(ASM)

set(derived names.inc signatures.txt ours.txt)
list(TRANSFORM derived PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_command(
    OUTPUT ${derived}
    COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:morse>"
        "-DOBJECTS=$<TARGET_OBJECTS:morse_interface>" "-DCBLAS_HEADER=${PROJECT_SOURCE_DIR}/include/cblas.h"
        "-DLAPACK_FOLDER=${morse_lapacke_include_dir}" -P "${CMAKE_CURRENT_SOURCE_DIR}/derive.cmake"
    DEPENDS morse derive.cmake "${PROJECT_SOURCE_DIR}/include/cblas.h"
    COMMENT "Deriving the names and signatures for morse run"
    VERBATIM)

add_library(morse_run MODULE ${stubs} ${derived} flops.cpp integer_width.cpp ledger.cpp routine.cpp watch.cpp
    ../src/core/verbose.cpp ../src/runtime/elf_object.cpp ../src/runtime/loaded_objects.cpp ../src/runtime/loader.cpp)
set_source_files_properties(${stubs} PROPERTIES OBJECT_DEPENDS "${derived}")
target_include_directories(morse_run PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_BINARY_DIR}")
# It enters programs that have no sanitizer, and copies words of their stack that may not be arguments.
target_compile_options(morse_run PRIVATE -fno-sanitize=all "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>")
target_link_options(morse_run PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--exclude-libs,ALL
    LINKER:--as-needed LINKER:-z,defs LINKER:-z,nodelete LINKER:-z,noexecstack)
target_link_libraries(morse_run PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(morse_run PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS morse_run DESTINATION "${CMAKE_INSTALL_LIBDIR}")
