# The tutorial, the Fortran module, and `morse test` and `morse time`.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# morse_client_test(NAME [RANKS count] [SANITIZE] COMMAND word...). Ranks need the StarPU plug-in.
function(morse_client_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg SANITIZE RANKS COMMAND)
    if(NOT arg_RANKS)
        add_test(NAME ${name} COMMAND ${arg_COMMAND})
    elseif(morse_with_starpu)
        add_test(NAME ${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${arg_COMMAND})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${morse_mpi_environment}")
    else()
        return()
    endif()
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    if(arg_SANITIZE)
        set_tests_properties(${name} PROPERTIES LABELS sanitize)
    endif()
endfunction()

if(MORSE_BUILD_EXAMPLES)
    foreach(step RANGE 7)
        morse_client_test(tutorial.step${step} SANITIZE COMMAND step${step} --n=403 --nrhs=7)
    endforeach()
    set(choices --n=203 --nrhs=41 --nb=32 --ib=8 --threads=1 --gpus=0)
    morse_client_test(tutorial.step6.ranks RANKS 4 COMMAND $<TARGET_FILE:step6> ${choices} --p=2)
    morse_client_test(tutorial.step7.ranks RANKS 2 COMMAND $<TARGET_FILE:step7> ${choices})
    morse_client_test(tutorial.same_residual COMMAND
        "${CMAKE_CURRENT_SOURCE_DIR}/same_residual.sh" $<TARGET_FILE:step6> $<TARGET_FILE:step7> ${choices})
    morse_client_test(tutorial.fortran SANITIZE COMMAND levels 301)
endif()

add_executable(morse_module_test module_test.f90)
target_link_libraries(morse_module_test PRIVATE morse)
morse_client_test(fortran.calls SANITIZE COMMAND morse_module_test)
morse_client_test(fortran.interfaces COMMAND "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_module.py"
    "${CMAKE_Fortran_COMPILER}" "${morse_module_dir}" "${PROJECT_SOURCE_DIR}/include")

if(TARGET morse_cli)
    set(small --m=53 --n=37 --k=29 --nrhs=19 --nb=16 --ib=5)
    morse_client_test(command.test COMMAND morse_cli test --threads=3 ${small})
    morse_client_test(command.test.one_tile SANITIZE COMMAND morse_cli test --m=5 --n=3 --k=1 --nrhs=1)
    morse_client_test(command.test.ranks RANKS 4 COMMAND
        $<TARGET_FILE:morse_cli> test --threads=1 --precision=z --level=tile ${small})
    morse_client_test(command.time.ranks RANKS 2 COMMAND
        $<TARGET_FILE:morse_cli> time potrf gels --threads=1 --level=lapack,tile --n=70 --nb=16 --p=2 --inv)
    morse_client_test(command.solve SANITIZE COMMAND
        "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_solve.py" $<TARGET_FILE:morse_cli>)
    morse_client_test(command.options COMMAND
        "${MORSE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_commands.py" $<TARGET_FILE:morse_cli>)
endif()
