clgate_library(device clgate_protocol clgate_host OpenCL::OpenCL Threads::Threads)
clgate_embed(device kernel_sources.inc kernels/*.cl)
