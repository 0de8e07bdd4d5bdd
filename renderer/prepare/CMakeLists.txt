ff_library(ff_prepare ff_scene)
