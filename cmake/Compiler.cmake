# Language levels, warnings and sanitizers for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g1")
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O2 -g1")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(_GNU_SOURCE FF_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Werror -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral
  -Wno-missing-field-initializers -fstack-protector-strong -fno-math-errno
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Messages are cut to their buffers on purpose.
  add_compile_options(-Wno-format-truncation)
endif()
add_link_options(-Wl,--as-needed -Wl,-z,relro)

if(FARFRAME_SANITIZE)
  add_compile_options("-fsanitize=${FARFRAME_SANITIZE}" -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1)
  # Tracking the scopes of the shading's temporaries makes it four times slower to compile.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-address-use-after-scope>")
  add_compile_definitions(FF_SANITIZED)
  add_link_options("-fsanitize=${FARFRAME_SANITIZE}")
endif()
if(FARFRAME_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
