ff_program(farframe-importer ff_formats ff_gltf ff_urdf ff_import ff_json ff_system ff_seccomp)
