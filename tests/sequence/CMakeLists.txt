clgate_test_program(sequence-tests clgate_sequence rapidcheck)
set_source_files_properties(fake_driver.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(sequence-tests PRIVATE CLGATE_C_COMPILER="${CMAKE_C_COMPILER}")
