# libbacktrace comes with g++. Its header lies among the compiler's own, which another compiler must not prefer.
find_library(CLGATE_BACKTRACE backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
cmake_path(GET CLGATE_BACKTRACE PARENT_PATH backtrace_folder)

clgate_library(os ${CMAKE_DL_LIBS} ${CLGATE_BACKTRACE})
target_compile_options(clgate_os PRIVATE -idirafter${backtrace_folder}/include)
