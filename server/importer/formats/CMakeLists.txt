ff_library(ff_formats ff_import ff_decode ff_encode ff_environment ff_json ff_text ff_xml
           deps::deflate deps::meshoptimizer deps::zlib deps::zstd)
file(GLOB readers CONFIGURE_DEPENDS */*.c */*.cc)
target_sources(ff_formats PRIVATE ${readers})
