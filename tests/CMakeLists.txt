# Black-box tests of libmorse.so. See docs/testing.md.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
find_package(Threads REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(morse_test_support STATIC ${support_sources})
target_include_directories(morse_test_support PUBLIC .)
target_compile_features(morse_test_support PUBLIC cxx_std_20)
# Routines are looked up by name, so the linker sees no need for the library.
target_link_options(morse_test_support PUBLIC LINKER:--no-as-needed)
target_link_libraries(morse_test_support PUBLIC morse Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB test_sources CONFIGURE_DEPENDS blas/*.cpp interface/*.cpp lapack/*.cpp process/*.cpp)
add_executable(morse_tests ${test_sources})
target_link_libraries(morse_tests PRIVATE morse_test_support GTest::gtest_main)
# The loops that take time are all in the support library.
target_compile_options(morse_tests PRIVATE -O0)

# morse_test(NAME FILTER [ENVIRONMENT variable=value...] [LABELS label...])
function(morse_test name filter)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ENVIRONMENT;LABELS")
    add_test(NAME ${name} COMMAND morse_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${arg_ENVIRONMENT}" LABELS "${arg_LABELS}" TIMEOUT 900
        FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endfunction()

morse_test(interface "-Level?.*:*Residuals.*" LABELS sanitize)
morse_test(blas "Level?.*:*Residuals.*")

file(GLOB internal_sources CONFIGURE_DEPENDS internal/*.cpp)
if(internal_sources)
    add_executable(morse_internal_tests ${internal_sources})
    target_link_libraries(morse_internal_tests PRIVATE morse_objects GTest::gtest_main)
    add_test(NAME internal COMMAND morse_internal_tests --gtest_brief=1)
    set_tests_properties(internal PROPERTIES LABELS sanitize TIMEOUT 900)
endif()
