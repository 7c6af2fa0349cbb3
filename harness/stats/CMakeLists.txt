clgate_library(stats Boost::headers)
