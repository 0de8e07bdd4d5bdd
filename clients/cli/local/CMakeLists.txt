ff_library(ff_cli_local ff_fields ff_paths deps::yaml)
