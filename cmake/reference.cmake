# Prepares the reference routines that MORSE does not replace, and the copy of everything for 64-bit integers. Sets:
#   morse_reference_rest      the archive of those routines
#   morse_reference_rest64    the same with 64-bit integers, under the plain names
#   morse_archives            what libmorse holds besides its objects: the first, and all under the 64-bit names
# The target morse_archives makes them.

set(scripts "${CMAKE_CURRENT_LIST_DIR}")

# Makes reference<width>/libreference_rest.a, without the routines of morse_interface<width>.
function(morse_prune_reference width)
    set(folder "${PROJECT_BINARY_DIR}/reference${width}")
    set(objects "$<TARGET_OBJECTS:morse_interface${width}>")
    set(archives "${morse_reference_archives${width}}")
    add_custom_command(
        OUTPUT "${folder}/our_symbols.txt"
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=${objects}"
            "-DOUTPUT=${folder}/our_symbols.txt" -P "${scripts}/list_symbols.cmake"
        DEPENDS morse_interface${width} "${objects}" "${scripts}/list_symbols.cmake"
        COMMENT "Listing the routines that MORSE defines"
        VERBATIM)
    add_custom_command(
        OUTPUT "${folder}/libreference_rest.a"
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DAR=${CMAKE_AR}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
            "-DARCHIVES=${archives}" "-DSYMBOLS=${folder}/our_symbols.txt"
            "-DOUTPUT=${folder}/libreference_rest.a" -P "${scripts}/prune_reference.cmake"
        DEPENDS "${folder}/our_symbols.txt" ${archives} "${scripts}/prune_reference.cmake"
        COMMENT "Collecting the reference routines that MORSE does not replace"
        VERBATIM)
    set(morse_reference_rest${width} "${folder}/libreference_rest.a" PARENT_SCOPE)
endfunction()

morse_prune_reference("")
set(morse_archives "${morse_reference_rest}")

if(morse_with_int64)
    morse_prune_reference(64)
    set(folder "${PROJECT_BINARY_DIR}/reference64")
    set(objects "$<TARGET_OBJECTS:morse_interface64>")
    add_custom_command(
        OUTPUT "${folder}/libreference_64.a" "${folder}/suffixes" "${folder}/aliases.cpp"
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DARCHIVE=${morse_reference_rest64}"
            "-DSYMBOLS=${folder}/our_symbols.txt" "-DOPTIONS=${folder}/suffixes" "-DALIASES=${folder}/aliases.cpp"
            -P "${scripts}/derive_suffixes.cmake"
        COMMAND "${CMAKE_OBJCOPY}" "@${folder}/suffixes" "${morse_reference_rest64}" "${folder}/libreference_64.a"
        DEPENDS "${morse_reference_rest64}" "${scripts}/derive_suffixes.cmake" "${scripts}/jumps.cmake"
        COMMENT "Giving the reference routines their 64-bit names"
        VERBATIM)
    add_custom_command(
        OUTPUT "${folder}/libinterface_64.a"
        COMMAND "${CMAKE_COMMAND}" -E rm -f libinterface_64.a
        COMMAND "${CMAKE_AR}" qc libinterface_64.a "${objects}"
        COMMAND "${CMAKE_OBJCOPY}" @suffixes libinterface_64.a
        WORKING_DIRECTORY "${folder}"
        DEPENDS "${objects}" "${folder}/suffixes"
        COMMENT "Giving MORSE's routines their 64-bit names"
        COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND morse_archives "${folder}/libinterface_64.a" "${folder}/libreference_64.a")

    if(morse_has_jumps)
        morse_add_part(morse_aliases64 "${folder}/aliases.cpp")
        add_dependencies(morse_aliases64 morse_archives)
    endif()
endif()

add_custom_target(morse_archives DEPENDS ${morse_archives})
if(TARGET morse_lapack_from_source)
    add_dependencies(morse_archives morse_lapack_from_source)
endif()
