clgate_library(host clgate_model clgate_os)
