ff_lanes_library(ff_splats WIDE ff_shade OPTIONS -ffp-contract=fast)
