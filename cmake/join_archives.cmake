# Script: adds the members of PARTS to ARCHIVE, also those whose names it has already.

cmake_minimum_required(VERSION 3.22)

# ar's scripts cannot quote a path, so they get relative ones.
set(commands "CREATE joined.a\n")
foreach(part IN ITEMS "${ARCHIVE}" ${PARTS})
    file(RELATIVE_PATH part "${CMAKE_CURRENT_BINARY_DIR}" "${part}")
    string(APPEND commands "ADDLIB ${part}\n")
endforeach()
file(WRITE joined.mri "${commands}SAVE\nEND\n")
execute_process(COMMAND "${AR}" -M INPUT_FILE joined.mri COMMAND_ERROR_IS_FATAL ANY)
file(RENAME joined.a "${ARCHIVE}")
