ff_library(ff_paint ff_base)
