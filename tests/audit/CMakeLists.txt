clgate_test_program(audit-tests clgate_test_command)
target_compile_definitions(audit-tests PRIVATE CLGATE_AUDITED="${CMAKE_CURRENT_BINARY_DIR}")

# The programs that are audited. They have symbols, since the tests check the line that a finding names.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(audited-${name} ${source})
  set_target_properties(audited-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(audited-${name} PRIVATE -O0 -g)
  target_link_libraries(audited-${name} PRIVATE OpenCL::OpenCL Threads::Threads)
  add_dependencies(audit-tests audited-${name})
endforeach()
