ff_library(ff_urdf ff_formats ff_import deps::console_bridge deps::urdfdom_model)
# UBSan probes C++ objects through a pipe, which a confined importer cannot make.
set_source_files_properties(urdfdom.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
