# Script: gathers into the archive OUTPUT those members of ARCHIVES that define no name in the file SYMBOLS.
# A member that defines NAME also stays if the file has morse_reference_NAME, and then defines that instead.

cmake_minimum_required(VERSION 3.22)

cmake_path(GET OUTPUT PARENT_PATH work_dir)
file(STRINGS "${SYMBOLS}" symbols)
foreach(symbol IN LISTS symbols)
    set(is_ours_${symbol} TRUE)
endforeach()

# Sets `result` to the members of `archive` that MORSE replaces, and renames in `folder` those that it guards.
function(find_replaced result archive folder)
    execute_process(
        COMMAND "${NM}" --extern-only --defined-only --portability --print-file-name "${archive}"
        OUTPUT_VARIABLE listing
        ERROR_QUIET
        COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "\\[[^]/\n]+\\]: [^ ]+" definitions "${listing}")

    set(replaced "")
    foreach(definition IN LISTS definitions)
        string(REGEX MATCH "^\\[(.+)\\]: (.+)$" definition "${definition}")
        if(is_ours_morse_reference_${CMAKE_MATCH_2})
            execute_process(
                COMMAND "${OBJCOPY}" --redefine-sym "${CMAKE_MATCH_2}=morse_reference_${CMAKE_MATCH_2}"
                    "${folder}/${CMAKE_MATCH_1}"
                COMMAND_ERROR_IS_FATAL ANY)
        elseif(is_ours_${CMAKE_MATCH_2})
            list(APPEND replaced "${CMAKE_MATCH_1}")
        else()
            list(APPEND others_in_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
        endif()
    endforeach()

    foreach(member IN LISTS replaced)
        if(DEFINED others_in_${member})
            message(FATAL_ERROR
                "MORSE replaces part of ${member} in ${archive}, so it must define ${others_in_${member}} too")
        endif()
    endforeach()
    set(${result} ${replaced} PARENT_SCOPE)
endfunction()

set(kept "")
foreach(archive IN LISTS ARCHIVES)
    cmake_path(GET archive STEM name)
    set(folder "${work_dir}/${name}")
    file(REMOVE_RECURSE "${folder}")
    file(MAKE_DIRECTORY "${folder}")
    execute_process(COMMAND "${AR}" x "${archive}" WORKING_DIRECTORY "${folder}" COMMAND_ERROR_IS_FATAL ANY)

    find_replaced(replaced "${archive}" "${folder}")
    foreach(member IN LISTS replaced)
        file(REMOVE "${folder}/${member}")
    endforeach()
    file(GLOB members RELATIVE "${work_dir}" "${folder}/*")
    list(APPEND kept ${members})
endforeach()

list(JOIN kept "\n" text)
file(WRITE "${work_dir}/members.txt" "${text}\n")
file(REMOVE "${OUTPUT}")
execute_process(COMMAND "${AR}" qcs "${OUTPUT}" @members.txt
    WORKING_DIRECTORY "${work_dir}" COMMAND_ERROR_IS_FATAL ANY)
