ff_library(ff_pipeline ff_gl ff_cull ff_simd)
