# clgate_add_tests(BASELINES <folder>)
#
# Adds the gate to this folder's ctest: one test for each device and suite, found each time ctest runs. The merged
# reports go to clgate-results/ in this folder's build folder.
#
# REFERENCES <folder>, in place of BASELINES, names a folder of baseline folders. Each device gets the one that was
# recorded with its driver version, or no baseline.
function(clgate_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "BASELINES;REFERENCES" "")
  if(NOT ARGC EQUAL 2 OR NOT (arg_BASELINES OR arg_REFERENCES))
    message(FATAL_ERROR "usage: clgate_add_tests(BASELINES <folder>)")
  endif()
  foreach(folder arg_BASELINES arg_REFERENCES)
    if(${folder})
      cmake_path(ABSOLUTE_PATH ${folder} NORMALIZE)
    endif()
  endforeach()

  set(script "${CMAKE_CURRENT_BINARY_DIR}/clgate-tests.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT "\
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Discover.cmake]==])
clgate_discover([==[$<TARGET_FILE:clgate::clgate>]==] [==[${CMAKE_COMMAND}]==] [==[${CMAKE_CURRENT_BINARY_DIR}]==]
                [==[${arg_BASELINES}]==] [==[${arg_REFERENCES}]==])
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()
