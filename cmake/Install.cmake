# What `cmake --install` copies. Programs find each other by relative paths, so a prefix can move.
install(TARGETS farframe farframed DESTINATION bin)
install(TARGETS farframe-worker farframe-importer DESTINATION libexec/farframe)
install(FILES deploy/systemd/farframed.service DESTINATION lib/systemd/system)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CONTRIBUTING.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# ff_install_output(PATH PROGRAM ARGUMENT...): installs what a program prints as share/PATH,
# compressed if PATH ends in .gz.
function(ff_install_output path program)
  set(file "${PROJECT_BINARY_DIR}/share/${path}")
  cmake_path(GET path PARENT_PATH folder)
  if(path MATCHES "\\.gz$")
    set(filter | gzip -9n)
  endif()
  add_custom_command(OUTPUT "${file}" DEPENDS ${program} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory "share/${folder}"
                     COMMAND ${program} ${ARGN} ${filter} > "share/${path}")
  target_sources(manuals PRIVATE "${file}")
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/${folder}")
endfunction()

add_custom_target(manuals ALL)
ff_install_output(man/man1/farframe.1.gz farframe manual man)
ff_install_output(man/man1/farframed.1.gz farframed --manual)
ff_install_output(bash-completion/completions/farframe farframe manual bash)
ff_install_output(bash-completion/completions/farframed farframed --completion)
ff_install_output(zsh/vendor-completions/_farframe farframe manual zsh)

# All that an installation needs, without the tests.
add_custom_target(product)
add_dependencies(product manuals farframe-worker farframe-importer)
