ff_library(ff_api ff_net ff_queue ff_store ff_document ff_encode ff_frame ff_system deps::crypto)

set(viewer "${PROJECT_SOURCE_DIR}/clients/web/src")
file(GLOB viewer_files LIST_DIRECTORIES false CONFIGURE_DEPENDS "${viewer}/*")
ff_embed(ff_api ff_viewer_files "${viewer}" ${viewer_files})
ff_embed(ff_api ff_reply_schemas "${CMAKE_CURRENT_SOURCE_DIR}"
         "${CMAKE_CURRENT_SOURCE_DIR}/reply_schemas.json")
