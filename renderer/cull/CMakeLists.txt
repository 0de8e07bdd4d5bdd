ff_library(ff_cull ff_prepare)
