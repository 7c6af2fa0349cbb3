file(GLOB sources CONFIGURE_DEPENDS layer/*.cpp modes/*.cpp)
add_library(clgate_fault_modes OBJECT ${sources})
clgate_unity_build(clgate_fault_modes)
target_compile_options(clgate_fault_modes PUBLIC -O0)
target_include_directories(clgate_fault_modes PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(clgate_fault_modes PUBLIC clgate_layer)

add_library(clgate-faults MODULE)
add_executable(clgate-fault-list list.cpp)
target_link_libraries(clgate-faults PRIVATE clgate_fault_modes clgate_layer)
target_link_libraries(clgate-fault-list PRIVATE clgate_fault_modes clgate_layer)

set_target_properties(clgate_fault_modes PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
set_target_properties(clgate-faults clgate-fault-list PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
