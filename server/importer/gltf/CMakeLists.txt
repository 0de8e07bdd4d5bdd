ff_library(ff_gltf ff_import ff_json deps::draco deps::meshoptimizer)
