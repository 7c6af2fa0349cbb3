add_library(broken-driver MODULE broken_driver.c)
# nodelete: its exit handler must outlast the loader's dlclose.
target_link_options(broken-driver PRIVATE LINKER:-z,nodelete)
add_library(killer MODULE killer.c)
set_target_properties(broken-driver killer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

clgate_test_program(command-tests clgate_test_command clgate_report)
target_compile_definitions(command-tests PRIVATE CLGATE_BROKEN_DRIVER="$<TARGET_FILE:broken-driver>"
                                                 CLGATE_KILLER="$<TARGET_FILE:killer>")
add_dependencies(command-tests broken-driver killer)
