clgate_library(device clgate_protocol clgate_host OpenCL::OpenCL Threads::Threads)
set_source_files_properties(pattern.cpp PROPERTIES COMPILE_OPTIONS -O3)
clgate_embed(device kernel_sources.inc kernels/*.cl)
