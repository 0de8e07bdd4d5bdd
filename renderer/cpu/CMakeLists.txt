ff_library(ff_cpu ff_rays ff_threads)
ff_join_lanes(ff_cpu ff_cpu_start ff_draw ff_splats ff_trace ff_post ff_shade ff_texture ff_raster ff_lanes)
