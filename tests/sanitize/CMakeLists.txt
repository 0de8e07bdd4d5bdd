# An object in every build, so that the linters see it.
add_library(keep-loaded OBJECT keep_loaded.c)
if(FARFRAME_SANITIZE)
  target_link_libraries(farframe-worker PRIVATE keep-loaded)
endif()
