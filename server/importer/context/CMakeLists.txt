ff_library(ff_import ff_pack ff_decode deps::unistring deps::zip)
