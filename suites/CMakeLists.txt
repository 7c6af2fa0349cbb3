file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clgate_suites OBJECT ${sources})
target_include_directories(clgate_suites PRIVATE .)
target_link_libraries(clgate_suites PUBLIC clgate_check)
