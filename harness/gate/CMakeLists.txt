clgate_library(gate clgate_judge clgate_sequence Boost::program_options)
