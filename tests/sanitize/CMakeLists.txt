# A target in every preset, so that clang-tidy knows how to compile it.
add_library(sanitizer-defaults OBJECT defaults.cpp)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  target_sources(clgate-suites PRIVATE $<TARGET_OBJECTS:sanitizer-defaults>)
endif()
