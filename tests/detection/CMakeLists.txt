clgate_test_program(detection-tests clgate_test_command clgate_baseline)
target_compile_definitions(detection-tests PRIVATE CLGATE_FAULT_LIST="$<TARGET_FILE:clgate-fault-list>")
add_dependencies(detection-tests clgate-fault-list)
