if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  target_sources(clgate-suites PRIVATE defaults.cpp)
endif()
