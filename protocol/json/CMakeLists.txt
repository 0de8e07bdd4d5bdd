ff_library(ff_json ff_base deps::cjson)
