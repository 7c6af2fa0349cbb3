# Each suite is compiled by itself, so that a change to one is quick to try.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clgate_suites OBJECT ${sources})
target_link_libraries(clgate_suites PUBLIC clgate_memory)
target_precompile_headers(clgate_suites PRIVATE ${PROJECT_SOURCE_DIR}/harness/memory/suite.hpp)
