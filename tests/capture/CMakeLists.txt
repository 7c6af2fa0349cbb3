add_executable(captured-program program.c)
target_compile_options(captured-program PRIVATE -fno-sanitize=all)
target_link_options(captured-program PRIVATE -fno-sanitize=all)
target_link_libraries(captured-program PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(captured-program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

clgate_test_program(capture-tests clgate_test_command clgate_program)
target_compile_definitions(capture-tests PRIVATE CLGATE_CAPTURED="$<TARGET_FILE:captured-program>")
add_dependencies(capture-tests captured-program)
