ff_library(ff_cli_poses ff_cli_local)
