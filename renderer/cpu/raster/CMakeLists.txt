# A vertex must round alike wherever it is projected, so nothing is fused but what says so.
ff_lanes_library(ff_raster WIDE ff_lanes PLAIN ff_prepare OPTIONS -ffp-contract=off)
