clgate_library(gate clgate_baseline Boost::program_options)
