ff_library(ff_cli_products ff_cli_plan ff_cli_remote ff_encode ff_video deps::webpmux)
