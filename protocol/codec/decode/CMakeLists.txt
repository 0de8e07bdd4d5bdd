ff_library(ff_decode ff_base deps::deflate deps::exif deps::lcms2 deps::openexr deps::spng deps::stb
           deps::tiff deps::turbojpeg deps::webp deps::webpmux deps::zstd)
# UBSan probes C++ objects through a pipe, which a confined importer cannot make.
set_source_files_properties(openexr.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
