ff_library(ff_reply ff_frame ff_json ff_encode deps::deflate deps::uv)
