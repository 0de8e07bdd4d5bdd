ff_library(ff_record ff_base)
