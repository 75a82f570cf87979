# Joins MORSE's objects with the reference routines that they do not replace. Makes:
#   morse           libmorse.so
#   morse64         libmorse64.so, with 64-bit integers under the plain names
#   morse_static    libmorse.a, complete in itself
#   morse_objects   the same code with its internal headers, for tests of what is not exported

# The Fortran run-time libraries, which the reference routines call.
set(fortran_runtime ${CMAKE_Fortran_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM fortran_runtime c m gcc gcc_s gcc_eh)
list(REMOVE_DUPLICATES fortran_runtime)
set(morse_system_libraries ${fortran_runtime} m pthread ${CMAKE_DL_LIBS})
set(morse_static_libraries gomp stdc++ ${morse_system_libraries})

# Once a static program has threads, libgfortran.a calls these through weak references, which pull
# nothing in: unless they are asked for, Fortran's I/O jumps to address 0.
set(morse_static_options
    pthread_cond_broadcast pthread_cond_destroy pthread_cond_init pthread_cond_wait pthread_create
    pthread_getspecific pthread_join pthread_key_create pthread_key_delete pthread_mutex_destroy
    pthread_mutex_init pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_self
    pthread_setspecific)
list(TRANSFORM morse_static_options PREPEND "-Wl,--undefined=")

set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
set(hooks "${CMAKE_CURRENT_LIST_DIR}/hooks.list")

# Holds all of `archives`, and the objects that follow.
function(morse_add_shared_library name archives)
    add_library(${name} SHARED ${ARGN})
    target_link_libraries(${name} PRIVATE
        -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${morse_system_libraries})
    target_link_options(${name} PRIVATE
        "LINKER:--version-script=${exports}"
        "LINKER:--dynamic-list=${hooks}"
        LINKER:--as-needed
        # Worker threads and fork handlers outlive a dlclose.
        LINKER:-z,nodelete
        LINKER:-z,noexecstack)
    if(NOT MORSE_SANITIZE)
        # The host may bring another libstdc++, older than ours, and must keep it.
        target_link_options(${name} PRIVATE LINKER:-z,defs -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
    endif()
    set_target_properties(${name} PROPERTIES
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}
        LINK_DEPENDS "${exports};${hooks}"
        SKIP_BUILD_RPATH ON
        INSTALL_RPATH "")
endfunction()

set(objects ${morse_part_objects})
if(TARGET morse_aliases64)
    list(APPEND objects $<TARGET_OBJECTS:morse_aliases64>)
endif()
morse_add_shared_library(morse "${morse_archives}" ${objects} $<TARGET_OBJECTS:morse_openmp_loaded>)

add_library(morse_static STATIC ${objects} $<TARGET_OBJECTS:morse_openmp_linked>)
target_link_libraries(morse_static INTERFACE ${morse_static_libraries})
target_link_options(morse_static INTERFACE ${morse_static_options})
set_target_properties(morse_static PROPERTIES OUTPUT_NAME morse EXPORT_NAME static)
add_custom_command(TARGET morse_static POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DAR=${CMAKE_AR}" "-DARCHIVE=$<TARGET_FILE:morse_static>"
        "-DPARTS=${morse_archives}" -P "${CMAKE_CURRENT_LIST_DIR}/join_archives.cmake"
    VERBATIM)
# An archive has no LINK_DEPENDS, so one of its objects stands in, to renew it when the reference changes.
set_source_files_properties(src/runtime/openmp_linked.cpp PROPERTIES
    OBJECT_DEPENDS "${morse_reference_archives};${morse_reference_archives64}")
if(TARGET morse_lapack_from_source)
    add_dependencies(morse_openmp_linked morse_lapack_from_source)
endif()

add_library(morse_objects STATIC EXCLUDE_FROM_ALL ${morse_part_objects} $<TARGET_OBJECTS:morse_openmp_loaded>)
set_target_properties(morse_objects PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(morse_objects INTERFACE morse_library_flags ${morse_system_libraries})

set(morse_libraries morse morse_static)
if(morse_with_int64)
    # Of MORSE's own routines it has only these. The archive leaves out the code behind the others.
    set(general "$<FILTER:$<TARGET_OBJECTS:morse_interface>,INCLUDE,/morse_(describe|names|threads|version)\\.cpp>")
    set(internals ${morse_part_objects})
    list(REMOVE_ITEM internals $<TARGET_OBJECTS:morse_interface>)
    add_library(morse_internal_archive STATIC ${internals} $<TARGET_OBJECTS:morse_openmp_loaded>)
    set_target_properties(morse_internal_archive PROPERTIES LINKER_LANGUAGE CXX)

    morse_add_shared_library(morse64 "${morse_reference_rest64}" $<TARGET_OBJECTS:morse_interface64> "${general}")
    target_link_libraries(morse64 PRIVATE morse_internal_archive)
    target_compile_definitions(morse64 INTERFACE ${morse_int64_definitions})
    add_library(morse::morse64 ALIAS morse64)
    list(APPEND morse_libraries morse64)
endif()

foreach(library IN LISTS morse_libraries)
    set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX)
    add_dependencies(${library} morse_archives morse_fortran_module)
    target_include_directories(${library} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${morse_module_dir};${morse_lapacke_include_dir}>"
        "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/morse>")
endforeach()
add_library(morse::morse ALIAS morse)
add_library(morse::static ALIAS morse_static)
