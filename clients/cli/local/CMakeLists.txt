ff_library(ff_cli_local ff_fields deps::yaml)
