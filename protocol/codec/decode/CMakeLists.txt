ff_library(ff_decode ff_base deps::exif deps::spng deps::stb deps::tinyexr deps::turbojpeg deps::webp)
