# Gives the program clgate::clgate and the function clgate_add_tests().
if(CMAKE_VERSION VERSION_LESS 3.25)
  set(clgate_FOUND FALSE)
  set(clgate_NOT_FOUND_MESSAGE "clgate needs CMake 3.25 or later")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/clgateTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddTests.cmake")
