# With FARFRAME_FUZZ each target is a libFuzzer program; otherwise it replays its corpus as a test.
function(ff_fuzzer name)
  add_executable(fuzz-${name} fuzz_${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(FARFRAME_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE replay.c)
    file(GLOB inputs CONFIGURE_DEPENDS "corpus/${name}/*")
    add_test(NAME replay-${name} COMMAND fuzz-${name} ${inputs})
  endif()
endfunction()

