ff_library(ff_reply ff_document ff_frame ff_json ff_encode ff_video deps::crypto deps::deflate deps::uv)
