clgate_library(script clgate_model)
clgate_embed(script support.inc harness/script/support.c)
