ff_lanes_library(ff_draw WIDE ff_trace PLAIN ff_threads)
