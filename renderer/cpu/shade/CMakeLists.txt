ff_lanes_library(ff_shade WIDE ff_raster ff_texture OPTIONS -ffp-contract=fast)
