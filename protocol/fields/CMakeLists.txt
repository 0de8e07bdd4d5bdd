ff_library(ff_fields ff_json)
