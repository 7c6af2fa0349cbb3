clgate_test_program(report-tests clgate_report)

add_test(NAME report.browser COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser/test.sh $<TARGET_FILE:sample-reports>)
set_tests_properties(report.browser PROPERTIES LABELS browser TIMEOUT 300)

add_executable(sample-reports browser/sample_reports.cpp)
add_executable(fleet-benchmark EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/fleet_benchmark.cpp)
foreach(program sample-reports fleet-benchmark)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE clgate_report)
endforeach()
