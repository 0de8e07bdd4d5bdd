ff_library(ff_bucket ff_system deps::crypto deps::curl deps::expat)
