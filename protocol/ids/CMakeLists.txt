ff_library(ff_ids ff_base)
