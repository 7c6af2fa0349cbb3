clgate_library(check clgate_device clgate_stats GTest::gtest)
