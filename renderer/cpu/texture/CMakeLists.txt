ff_lanes_library(ff_texture WIDE ff_lanes PLAIN ff_base OPTIONS -ffp-contract=fast)
