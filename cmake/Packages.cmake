# The .deb that `cpack` makes. scripts/package runs it, and makes the tarball too.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The farframe authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "remote render service for colour, depth and ids")
set(CPACK_PACKAGE_DESCRIPTION
    "A daemon that renders 3D models and scenes for clients of HTTP and WebSocket,
on a GPU or in software and with no display, and its command-line client.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libopengl0, libegl-mesa0, libgl1-mesa-dri")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libembree${FF_EMBREE_VERSION}-${FF_EMBREE_VERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)

# CPack would otherwise build the tests first.
set(CPACK_CMAKE_GENERATOR Ninja)
include(CPack)
