add_executable(morse_cli algorithms.cpp commands.cpp formula.cpp main.cpp report.cpp run.cpp trial.cpp)
target_sources(morse_cli PRIVATE solve.cpp solve_plot.cpp solve_report.cpp ../src/core/files.cpp)
target_include_directories(morse_cli PRIVATE ../src)
target_link_libraries(morse_cli PRIVATE morse CLI11::CLI11)
target_include_directories(morse_cli PRIVATE "${PROJECT_SOURCE_DIR}")
if(TARGET morse_run)
    add_dependencies(morse_cli morse_run)
endif()
# CLI11 is slow to optimize.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(morse_cli PROPERTIES OUTPUT_NAME morse INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS morse_cli)
