ff_library(ff_queue ff_reply ff_wire ff_document ff_store ff_system deps::uv)
