clgate_test_program(report-tests clgate_report)

add_test(NAME report.browser COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser/test.sh $<TARGET_FILE:sample-reports>)
set_tests_properties(report.browser PROPERTIES LABELS browser TIMEOUT 300 SKIP_RETURN_CODE 77)

add_executable(sample-reports browser/sample_reports.cpp)
set_target_properties(sample-reports PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_include_directories(sample-reports PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sample-reports PRIVATE clgate_report)
