clgate_library(program clgate_report)
