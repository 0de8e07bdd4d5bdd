ff_library(ff_cli_physics ff_cli_script deps::bullet)
