ff_lanes_library(ff_trace WIDE ff_post PLAIN ff_rays ff_threads OPTIONS -ffp-contract=fast)
