ff_lanes_library(ff_lanes)
