clgate_library(report clgate_model tinyxml2::tinyxml2 Threads::Threads)
