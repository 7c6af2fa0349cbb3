clgate_library(os ${CMAKE_DL_LIBS})
