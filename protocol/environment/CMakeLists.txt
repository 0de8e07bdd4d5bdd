ff_library(ff_environment ff_pack)
