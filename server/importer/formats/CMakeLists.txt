ff_library(ff_formats ff_import ff_decode ff_encode ff_environment ff_json ff_text deps::assimp
           deps::meshoptimizer)
file(GLOB readers CONFIGURE_DEPENDS */*.c)
target_sources(ff_formats PRIVATE ${readers})
