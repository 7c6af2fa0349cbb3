include(GoogleTest)
find_package(rapidcheck REQUIRED)

# A GoogleTest program made of every source in the calling folder. Tests are not optimised: they build in half the time.
function(clgate_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  clgate_unity_build(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE CLGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # A test whose name starts with "Alone" measures something, and so has the machine to itself.
  set(options DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS harness TIMEOUT 600)
  gtest_discover_tests(${name} TEST_FILTER "-Alone*" ${options})
  gtest_discover_tests(${name} TEST_FILTER "Alone*" ${options} RUN_SERIAL ON)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
