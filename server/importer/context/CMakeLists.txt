ff_library(ff_import ff_pack ff_decode ff_json ff_paths deps::unistring deps::zip)
