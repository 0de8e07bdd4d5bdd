ff_program(farframe-importer ff_gltf ff_import ff_json deps::seccomp)
