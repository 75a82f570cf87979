add_executable(morse_market_tests market_test.cpp fuzz.cpp)
target_include_directories(morse_market_tests PRIVATE ..)
target_link_libraries(morse_market_tests PRIVATE morse GTest::gtest_main)
target_compile_options(morse_market_tests PRIVATE -O0)
target_compile_definitions(morse_market_tests PRIVATE MORSE_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
add_test(NAME market COMMAND morse_market_tests --gtest_brief=1)
set_tests_properties(market PROPERTIES LABELS sanitize TIMEOUT 900)

# A locale with a decimal comma, whichever the system has. It is written despite the warnings of missing parts.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
file(MAKE_DIRECTORY "${locales}")
execute_process(COMMAND localedef --force -i "${CMAKE_CURRENT_SOURCE_DIR}/comma.locale" "${locales}/comma"
    OUTPUT_QUIET ERROR_QUIET)
set_tests_properties(market PROPERTIES ENVIRONMENT "LOCPATH=${locales}")
