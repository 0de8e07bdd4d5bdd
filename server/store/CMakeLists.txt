ff_library(ff_store ff_bucket ff_system ff_document ff_json ff_pack deps::crypto deps::xxhash m)
