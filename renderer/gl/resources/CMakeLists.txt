ff_library(ff_gl_resources ff_base deps::epoxy)

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/*.glsl")
ff_embed(ff_gl_resources ff_shader_sources "${PROJECT_SOURCE_DIR}/shaders" ${shaders})
