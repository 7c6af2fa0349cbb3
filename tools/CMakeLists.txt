file(GLOB sources CONFIGURE_DEPENDS options/*.cpp)
add_library(clgate_options STATIC ${sources})
target_include_directories(clgate_options PUBLIC .)
target_link_libraries(clgate_options PUBLIC clgate_model Boost::program_options)

file(GLOB sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(clgate-suites ${sources})
target_link_libraries(clgate-suites PRIVATE clgate_suites clgate_options clgate_runner)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clgate ${sources})
target_link_libraries(clgate PRIVATE clgate_options clgate_runner clgate_program)
add_dependencies(clgate clgate-suites clgate-layer)

file(GLOB sources CONFIGURE_DEPENDS layer/*.cpp)
add_library(clgate-layer MODULE ${sources})
target_link_libraries(clgate-layer PRIVATE clgate_layer)
# It runs inside programs that may bring an older C++ library, so it has its own and shows none of it.
target_link_options(clgate-layer PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined
                    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)
set_target_properties(clgate-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clgate
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

foreach(target clgate_options clgate-suites clgate clgate-layer)
  clgate_unity_build(${target})
endforeach()
