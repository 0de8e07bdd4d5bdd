ff_library(ff_views ff_scene ff_paint ff_rays ff_threads)
