ff_library(ff_threads ff_base Threads::Threads)
