clgate_library(check clgate_device clgate_stats GTest::gtest)
# Its file-local `running` would be shadowed in the other sources.
set_source_files_properties(context.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
