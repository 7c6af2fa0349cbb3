clgate_library(gate clgate_baseline clgate_sequence Boost::program_options)
