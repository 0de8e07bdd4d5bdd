# Each library becomes a target named deps::NAME. scripts/packages.txt lists Debian's packages.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

function(ff_find_module name module)
  pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${module})
  add_library(deps::${name} ALIAS PkgConfig::${name})
endfunction()

# For libraries that come without a pkg-config file.
function(ff_find_library name)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(deps::${name} INTERFACE "${${name}_LIBRARY}")
endfunction()

foreach(name draco epoxy ffnvcodec fribidi harfbuzz lcms2 openh264 pugixml spng stb vpx)
  ff_find_module(${name} ${name})
endforeach()
foreach(name cjson crypto curl deflate exif seccomp turbojpeg uv webp webpmux xxhash zip zstd)
  ff_find_module(${name} lib${name})
endforeach()
ff_find_module(bullet bullet-float64)
ff_find_module(freetype freetype2)
ff_find_module(zlib zlib)
ff_find_module(console_bridge console_bridge)
ff_find_module(openexr OpenEXR)
ff_find_module(tiff libtiff-4)
ff_find_module(yaml yaml-0.1)
foreach(name meshoptimizer unistring urdfdom_model wslay)
  ff_find_library(${name})
endforeach()
if(FARFRAME_TESTS)
  ff_find_module(check check)
  ff_find_library(tinyexr) # a second reader of the EXR files that we write
endif()

# Embree is opened on first use, so programs need only its headers and its name.
find_library(embree_LIBRARY NAMES embree4 embree3 REQUIRED)
string(REGEX REPLACE ".*libembree([34]).*" "\\1" FF_EMBREE_VERSION "${embree_LIBRARY}")
add_library(deps::embree INTERFACE IMPORTED GLOBAL)
target_compile_definitions(
  deps::embree INTERFACE FF_EMBREE_VERSION=${FF_EMBREE_VERSION}
  FF_EMBREE_SONAME="libembree${FF_EMBREE_VERSION}.so.${FF_EMBREE_VERSION}")

# Debian 12 ships llhttp only as C sources. Without strict mode a bare CR can hide a header.
if(EXISTS /usr/share/llhttp/llhttp.c)
  file(GLOB llhttp_sources /usr/share/llhttp/*.c)
  add_library(llhttp STATIC ${llhttp_sources})
  target_include_directories(llhttp SYSTEM PUBLIC /usr/share/include/llhttp)
  target_compile_definitions(llhttp PUBLIC LLHTTP_STRICT_MODE=1)
  target_compile_options(llhttp PRIVATE -w)
  add_library(deps::llhttp ALIAS llhttp)
else()
  ff_find_module(llhttp libllhttp)
endif()
