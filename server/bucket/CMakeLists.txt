ff_library(ff_bucket ff_system ff_xml deps::crypto deps::curl)
