# One library a folder, named clgate_<folder>, made of every source in it.
function(clgate_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(clgate_${name} STATIC ${sources})
  clgate_unity_build(clgate_${name})
  target_include_directories(clgate_${name} PUBLIC ${PROJECT_SOURCE_DIR}/harness)
  target_link_libraries(clgate_${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

# Writes `include_name` for clgate_<name>, with an entry {"<stem>", "<contents>"} for each file that `glob` matches.
function(clgate_embed name include_name glob)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${glob})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY stem)
    file(READ ${file} contents)
    string(APPEND entries "{\"${stem}\", R\"clgate(${contents})clgate\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${include_name} CONTENT "@entries@" @ONLY)
  target_include_directories(clgate_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Each folder depends only on folders before it. tests/layers holds that.
set(CLGATE_LAYERS os model stats sequence script protocol baseline judge fleet report runner program host
    device check memory layer)
set(CLGATE_LAYERS ${CLGATE_LAYERS} PARENT_SCOPE)
foreach(folder IN LISTS CLGATE_LAYERS)
  add_subdirectory(${folder})
endforeach()
