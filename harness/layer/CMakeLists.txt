# A layer reaches OpenCL only through the table that the loader hands it, so it links no OpenCL library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clgate_layer OBJECT ${sources})
clgate_unity_build(clgate_layer)
target_compile_definitions(clgate_layer PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_ENABLE_BETA_EXTENSIONS)
target_include_directories(clgate_layer PUBLIC ${PROJECT_SOURCE_DIR}/harness ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clgate_layer PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(clgate_layer PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON)

# Like a real driver it is never sanitized, so that any program can load it.
target_compile_options(clgate_layer PUBLIC -Wno-ignored-attributes -fno-sanitize=all)
# nodelete: the driver's callbacks and the exit handlers point into the layer.
target_link_options(clgate_layer PUBLIC -fno-sanitize=all LINKER:-z,nodelete)
