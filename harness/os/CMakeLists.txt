find_library(CLGATE_LIBDW dw REQUIRED)
find_path(CLGATE_LIBDW_HEADERS elfutils/libdwfl.h REQUIRED)

clgate_library(os ${CMAKE_DL_LIBS} ${CLGATE_LIBDW} Boost::headers Threads::Threads)
target_include_directories(clgate_os SYSTEM PRIVATE ${CLGATE_LIBDW_HEADERS})
