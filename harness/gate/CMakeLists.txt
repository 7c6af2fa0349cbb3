clgate_library(gate clgate_model)
