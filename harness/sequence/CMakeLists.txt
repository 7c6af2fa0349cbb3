clgate_library(sequence clgate_model clgate_os)
set_source_files_properties(pattern.cpp PROPERTIES COMPILE_OPTIONS -O3)

set(kernels ${PROJECT_SOURCE_DIR}/kernels/sequence.cl)
file(READ ${kernels} KERNEL_SOURCE)
file(READ reproducer_support.c REPRODUCER_SUPPORT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels} reproducer_support.c)
configure_file(sources.cpp.in sources.cpp @ONLY)
target_sources(clgate_sequence PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
