ff_library(ff_renderer ff_views)
