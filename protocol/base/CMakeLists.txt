ff_library(ff_base deps::unistring deps::xxhash Threads::Threads m)
