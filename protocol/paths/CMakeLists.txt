ff_library(ff_paths ff_base deps::unistring)
