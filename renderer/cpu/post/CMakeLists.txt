ff_lanes_library(ff_post WIDE ff_shade OPTIONS -ffp-contract=fast)
