clgate_library(baseline clgate_model clgate_sequence)
clgate_embed(baseline driver_files.inc baselines/drivers/*.json)
