clgate_library(report clgate_fleet tinyxml2::tinyxml2)
