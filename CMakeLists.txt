cmake_minimum_required(VERSION 3.25)
project(clgate VERSION 2.0.0 LANGUAGES C CXX
        DESCRIPTION "Regression and conformance gate for how OpenCL drivers handle memory")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# An installed clgate keeps finding libraries that are not the system's, such as those of a conda environment.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# -Wrestrict: g++ 12 raises it falsely inside std::string. -Wpsabi: on Arm it notes what changed in g++ 10.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-psabi>")

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
find_path(CLGATE_RAPIDJSON rapidjson/document.h REQUIRED)
find_package(Threads REQUIRED)
find_package(tinyxml2 REQUIRED)

option(BUILD_TESTING "Build the harness's own tests" ON)
enable_testing()

option(CLGATE_UNITY_BUILD "Compile the sources of each folder as one" ON)

# Most of a source's compile time goes to its headers, so a target's sources are compiled as one, and their file-local
# names must differ. A source stays apart if it has compile options of its own, or the property
# SKIP_UNITY_BUILD_INCLUSION.
function(clgate_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLGATE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

add_subdirectory(harness)
add_subdirectory(suites)
add_subdirectory(tools)
add_executable(clgate::clgate ALIAS clgate)

include(ci/ctest/AddTests.cmake)
clgate_add_tests(REFERENCES baselines/reference)
include(ci/package/Install.cmake)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
