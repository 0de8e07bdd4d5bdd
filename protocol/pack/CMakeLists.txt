ff_library(ff_pack ff_base deps::meshoptimizer)
# The loops over texels, floats and indices need the vectoriser.
if(NOT FARFRAME_SANITIZE)
  target_compile_options(ff_pack PRIVATE -O3)
endif()
