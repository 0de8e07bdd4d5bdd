# Stands in for NVIDIA's libraries, so that the hardware encoder's path runs without one.
add_library(mock-nvenc MODULE mock.c)
target_link_libraries(mock-nvenc PRIVATE ff_video)
set_target_properties(mock-nvenc PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
