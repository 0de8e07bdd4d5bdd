ff_library(ff_options ff_fields)
