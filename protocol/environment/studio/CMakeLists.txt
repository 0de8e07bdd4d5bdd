add_executable(bake-studio bake_studio.c)
target_link_libraries(bake-studio PRIVATE ff_environment)
set_target_properties(bake-studio PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(pack "${CMAKE_CURRENT_BINARY_DIR}/studio.pack")
add_custom_command(OUTPUT "${pack}" COMMAND bake-studio "${pack}" DEPENDS bake-studio)

add_library(ff_studio STATIC studio.c "${pack}")
ff_embed(ff_studio ff_studio_files "${CMAKE_CURRENT_BINARY_DIR}" "${pack}")
