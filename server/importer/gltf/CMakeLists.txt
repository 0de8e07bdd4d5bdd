ff_library(ff_gltf ff_import ff_json deps::draco deps::meshoptimizer)
# UBSan probes C++ objects through a pipe, which a confined importer cannot make.
set_source_files_properties(draco.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
