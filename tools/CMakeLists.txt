file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clgate ${sources})
target_link_libraries(clgate PRIVATE clgate_gate clgate_report)
add_dependencies(clgate clgate-suites)
