ff_library(ff_net ff_base deps::uv deps::llhttp deps::wslay deps::crypto)
