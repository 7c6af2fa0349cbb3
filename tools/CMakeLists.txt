file(GLOB sources CONFIGURE_DEPENDS options/*.cpp)
add_library(clgate_options STATIC ${sources})
target_include_directories(clgate_options PUBLIC .)
target_link_libraries(clgate_options PUBLIC clgate_model Boost::program_options)

file(GLOB sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(clgate-suites ${sources})
target_link_libraries(clgate-suites PRIVATE clgate_suites clgate_options clgate_runner)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clgate ${sources})
target_link_libraries(clgate PRIVATE clgate_options clgate_runner clgate_report)
add_dependencies(clgate clgate-suites)

foreach(target clgate_options clgate-suites clgate)
  clgate_unity_build(${target})
endforeach()
