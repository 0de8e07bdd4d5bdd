ff_library(ff_camera ff_base)
