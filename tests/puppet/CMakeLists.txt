# The real worker around a renderer that does as a test's scene tells it.
file(GLOB worker_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/server/worker/*.c")
list(FILTER worker_sources EXCLUDE REGEX "/confine\\.c$")
add_executable(puppet-worker puppet.c ${worker_sources})
target_link_libraries(puppet-worker PRIVATE ff_wire ff_json ff_system)
set_target_properties(puppet-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
