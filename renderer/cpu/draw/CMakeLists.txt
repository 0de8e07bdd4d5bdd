ff_lanes_library(ff_draw WIDE ff_post PLAIN ff_threads)
