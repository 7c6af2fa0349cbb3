clgate_library(fleet clgate_judge Threads::Threads)
