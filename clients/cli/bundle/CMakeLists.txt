ff_library(ff_cli_bundle ff_cli_local deps::zip deps::crypto)
