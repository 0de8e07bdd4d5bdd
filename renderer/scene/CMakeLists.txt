ff_library(ff_scene ff_base ff_camera ff_ids ff_pack ff_studio ff_text deps::xxhash)
