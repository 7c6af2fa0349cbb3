clgate_library(program clgate_report)
target_compile_options(clgate_program PRIVATE -O2)  # it has to keep up with a program's calls
