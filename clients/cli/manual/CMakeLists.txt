ff_library(ff_cli_manual ff_options)
