ff_library(ff_encode ff_base deps::deflate deps::tiff deps::turbojpeg deps::webp deps::zstd)
