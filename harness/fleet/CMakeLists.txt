clgate_library(fleet clgate_model Threads::Threads)
