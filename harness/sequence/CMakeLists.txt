clgate_library(sequence clgate_model clgate_os)
set_source_files_properties(contents.cpp PROPERTIES COMPILE_OPTIONS -O3)

clgate_embed(sequence sequence_kernels.inc kernels/sequence.cl)
clgate_embed(sequence reproducer_support.inc harness/sequence/reproducer_support.c)
