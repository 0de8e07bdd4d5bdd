ff_library(ff_cli_options ff_fields)
