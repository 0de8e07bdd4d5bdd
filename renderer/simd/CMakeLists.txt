ff_library(ff_simd ff_cull)
