ff_library(ff_video ff_base deps::ffnvcodec deps::openh264 deps::vpx Threads::Threads)
set_source_files_properties(yuv.c PROPERTIES COMPILE_OPTIONS -O3)
