# The layer reaches OpenCL only through the table that the loader hands it, so it links no OpenCL library.
file(GLOB sources CONFIGURE_DEPENDS layer/*.cpp modes/*.cpp)
add_library(clgate_fault_modes OBJECT ${sources})
clgate_unity_build(clgate_fault_modes)
target_compile_definitions(clgate_fault_modes PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_ENABLE_BETA_EXTENSIONS)
target_compile_options(clgate_fault_modes PUBLIC -O0 -Wno-ignored-attributes)
target_include_directories(clgate_fault_modes PUBLIC ${PROJECT_SOURCE_DIR}/tests ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clgate_fault_modes PUBLIC Threads::Threads)

# Like a real driver it is never sanitized, so that a reproducer in plain C can load it too.
target_compile_options(clgate_fault_modes PUBLIC -fno-sanitize=all)
target_link_options(clgate_fault_modes PUBLIC -fno-sanitize=all)

add_library(clgate-faults MODULE)
# nodelete: the driver's callbacks and the exit handlers point into the layer.
target_link_options(clgate-faults PRIVATE LINKER:-z,nodelete)
add_executable(clgate-fault-list list.cpp)
target_link_libraries(clgate-faults PRIVATE clgate_fault_modes)
target_link_libraries(clgate-fault-list PRIVATE clgate_fault_modes)

set_target_properties(clgate_fault_modes PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
set_target_properties(clgate-faults clgate-fault-list PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
