# One library a folder, named clgate_<folder>, made of every source in it.
function(clgate_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(clgate_${name} STATIC ${sources})
  target_include_directories(clgate_${name} PUBLIC ${PROJECT_SOURCE_DIR}/harness)
  target_link_libraries(clgate_${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

# Each folder depends only on folders before it.
foreach(folder os model stats sequence baseline report gate host device check)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
