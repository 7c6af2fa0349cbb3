clgate_library(stats)
