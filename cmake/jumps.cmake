# For scripts: the names in a library, and the source that gives functions further names.

# Sets `result` to the C and Fortran names that `file` defines as one of nm's `kinds`. Further options go to nm.
function(read_names result kinds file)
    execute_process(
        COMMAND "${NM}" --extern-only --defined-only --portability ${ARGN} "${file}"
        OUTPUT_VARIABLE listing
        ERROR_QUIET
        COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "\n([A-Za-z]|__la_)[A-Za-z0-9_]* [${kinds}]" names "\n${listing}")
    list(TRANSFORM names REPLACE "\n(.+) ." "\\1")
    set(${result} ${names} PARENT_SCOPE)
endfunction()

# Each of `jumps` is "NAME, TARGET". The file keeps its date when they are the same as before.
function(write_jumps file jumps)
    list(JOIN jumps ")\nMORSE_JUMP(" text)
    file(CONFIGURE OUTPUT "${file}" CONTENT "#include \"interface/aliases/jump.hpp\"\nMORSE_JUMP(${text})\n")
endfunction()
