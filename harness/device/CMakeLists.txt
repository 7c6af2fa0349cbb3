clgate_library(device clgate_gate clgate_host OpenCL::OpenCL Threads::Threads)
set_source_files_properties(pattern.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Embeds each kernels/NAME.cl as an entry {"NAME", source}.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM name)
  file(READ ${kernel} source)
  string(APPEND entries "{\"${name}\", R\"clgate(${source})clgate\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_sources.inc CONTENT "@entries@" @ONLY)
target_include_directories(clgate_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
