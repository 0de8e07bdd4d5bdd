ff_library(ff_cli_remote ff_cli_bundle ff_cli_manual ff_frame deps::curl)
