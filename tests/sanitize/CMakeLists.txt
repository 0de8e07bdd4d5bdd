# Objects in every build, so that the linters see them.
add_library(keep-loaded OBJECT keep_loaded.c)
add_library(visible-close OBJECT visible_close.c)
if(FARFRAME_SANITIZE)
  target_link_libraries(farframe-worker PRIVATE keep-loaded)
endif()
if(FARFRAME_SANITIZE STREQUAL "thread")
  target_link_libraries(farframed PRIVATE visible-close)
endif()
