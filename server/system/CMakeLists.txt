ff_library(ff_system ff_base ff_json Threads::Threads)
