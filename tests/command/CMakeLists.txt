add_library(broken-driver MODULE broken_driver.c)
# nodelete: its exit handler must outlast the loader's dlclose.
target_link_options(broken-driver PRIVATE LINKER:-z,nodelete)
add_library(killer MODULE killer.c)
add_library(fake-node MODULE fake_node.c)
target_compile_options(fake-node PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(fake-node PRIVATE -fno-sanitize=all LINKER:-soname,libnvidia-ml.so.1)
set_target_properties(fake-node broken-driver killer
                      PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

clgate_test_program(command-tests clgate_test_command clgate_report)
target_compile_definitions(command-tests PRIVATE CLGATE_KILLER="$<TARGET_FILE:killer>"
                                                 CLGATE_FAKE_NODE="$<TARGET_FILE:fake-node>")
add_dependencies(command-tests killer fake-node)
