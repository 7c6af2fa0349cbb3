# The two programs once more, in portable/, linked for tarball.sh.
foreach(program clgate clgate-suites)
  add_executable(${program}-portable EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${program}>)
  set_target_properties(${program}-portable PROPERTIES LINKER_LANGUAGE CXX BUILD_WITH_INSTALL_RPATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
  target_link_libraries(${program}-portable PRIVATE $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
endforeach()

# clgate never loads a driver, so it can bring its shared libraries along.
set_target_properties(clgate-portable PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/clgate")

# clgate-suites does, and a driver may need a newer libstdc++ than ours. So it holds hidden static copies, which leave
# the shared ones unneeded, and the driver gets the system's.
find_library(CLGATE_STATIC_PROGRAM_OPTIONS libboost_program_options.a)
target_sources(clgate-suites-portable PRIVATE ci/package/static_fmt.cpp)
target_link_options(clgate-suites-portable PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--as-needed,--exclude-libs,ALL,--version-script,${CMAKE_CURRENT_LIST_DIR}/hide-cxx.map
                    LINKER:--whole-archive,${CLGATE_STATIC_PROGRAM_OPTIONS},--no-whole-archive)
