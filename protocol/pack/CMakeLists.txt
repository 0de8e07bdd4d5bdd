ff_library(ff_pack ff_base deps::meshoptimizer)
# The loops over texels, floats and indices need the vectoriser.
target_compile_options(ff_pack PRIVATE $<$<NOT:$<BOOL:${FARFRAME_SANITIZE}>>:-O3>)
