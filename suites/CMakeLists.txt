file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(clgate-suites ${sources})
target_include_directories(clgate-suites PRIVATE .)
target_link_libraries(clgate-suites PRIVATE clgate_check)
