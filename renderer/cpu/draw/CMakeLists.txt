ff_lanes_library(ff_draw WIDE ff_splats ff_trace PLAIN ff_threads)
