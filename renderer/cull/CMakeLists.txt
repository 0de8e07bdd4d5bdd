ff_library(ff_cull ff_base)
