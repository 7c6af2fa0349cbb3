clgate_library(sequence clgate_model clgate_os)
set_source_files_properties(contents.cpp PROPERTIES COMPILE_OPTIONS -O3)
