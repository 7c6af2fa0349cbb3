find_file(CLGATE_POCL_ICD pocl.icd PATHS ENV CMAKE_PREFIX_PATH / PATH_SUFFIXES etc/OpenCL/vendors NO_DEFAULT_PATH)
find_program(CLGATE_PYTHON python3 PATHS ENV CMAKE_PREFIX_PATH /usr PATH_SUFFIXES bin NO_DEFAULT_PATH)

add_library(clgate_test_command STATIC command.cpp)
target_compile_options(clgate_test_command PRIVATE -O0)
target_include_directories(clgate_test_command PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(clgate_test_command PRIVATE CLGATE_PROGRAM="$<TARGET_FILE:clgate>"
                                                       CLGATE_FAULT_LAYER="$<TARGET_FILE:clgate-faults>"
                                                       CLGATE_C_COMPILER="${CMAKE_C_COMPILER}"
                                                       CLGATE_NEW_POCL="${PROJECT_SOURCE_DIR}/build-pocl")
target_compile_definitions(clgate_test_command PUBLIC CLGATE_POCL_ICD="${CLGATE_POCL_ICD}" CLGATE_PYTHON="${CLGATE_PYTHON}"
                                                      CLGATE_BROKEN_DRIVER="$<TARGET_FILE:broken-driver>")
target_link_libraries(clgate_test_command PUBLIC clgate_fleet)
add_dependencies(clgate_test_command clgate clgate-faults broken-driver)
