add_library(broken-driver MODULE broken_driver.c)
set_target_properties(broken-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

clgate_test_program(command-tests clgate_test_command clgate_baseline)
target_compile_definitions(command-tests PRIVATE CLGATE_BROKEN_DRIVER="$<TARGET_FILE:broken-driver>")
add_dependencies(command-tests broken-driver)
