ff_library(ff_gl ff_gl_passes)
