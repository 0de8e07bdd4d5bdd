ff_library(ff_frame ff_base)
