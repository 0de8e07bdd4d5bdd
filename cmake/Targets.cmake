# A folder is a target: it is built from the sources in it and links only what it may use.
enable_language(ASM)

# Adds every folder at or below the given ones that has a CMakeLists.txt.
function(ff_add_folders)
  list(TRANSFORM ARGN APPEND "/CMakeLists.txt")
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${ARGN})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# ff_library(NAME LIBRARY...)
function(ff_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cc)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# ff_program(NAME LIBRARY...): main.c is the program; the folder's other sources are the library
# NAME-core, which tests may link.
function(ff_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_executable(${name} main.c)
  if(sources)
    add_library(${name}-core STATIC ${sources})
    target_link_libraries(${name}-core PUBLIC ${ARGN})
    target_link_libraries(${name} PRIVATE ${name}-core)
  else()
    target_link_libraries(${name} PRIVATE ${ARGN})
  endif()
endfunction()

# ff_unit_tests(LIBRARY...): the folder's sources are one Check program, test-FOLDER. Each
# test_NAME.c defines `void ff_test_NAME(TCase *)`, which adds its tests.
function(ff_unit_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  ff_named_unit_tests(${folder} ${ARGN})
endfunction()

# ff_named_unit_tests(NAME LIBRARY...): the same as test-NAME.
function(ff_named_unit_tests name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cc)
  file(GLOB cases RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS test_*.c)
  list(TRANSFORM cases REPLACE "^test_(.*)\\.c$" "X(\\1)")
  list(JOIN cases " " cases)
  file(CONFIGURE OUTPUT cases.h CONTENT "#define FF_SUITE \"${folder}\"\n#define FF_CASES(X) ${cases}\n")
  add_executable(test-${name} ${sources} "${PROJECT_SOURCE_DIR}/tests/unit/main.c")
  target_include_directories(test-${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(test-${name} PRIVATE ${ARGN} deps::check)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND test-${name})
endfunction()

# ff_embed(TARGET SYMBOL ROOT FILE...): gives TARGET the table `const ff_embedded SYMBOL[]` of
# protocol/base/embedded.h, with the files named by their paths below ROOT.
function(ff_embed target symbol root)
  set(code ".section .note.GNU-stack,\"\",%progbits\n.section .data.rel.ro\n.balign 8\n")
  string(APPEND code ".globl ${symbol}\n${symbol}:\n")
  set(index 0)
  foreach(path IN LISTS ARGN)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${root}" OUTPUT_VARIABLE name)
    string(APPEND code ".quad .Lname${index}, .Lstart${index}, .Lend${index} - .Lstart${index}\n"
           ".pushsection .rodata\n.Lname${index}: .asciz \"${name}\"\n.balign 16\n"
           ".Lstart${index}: .incbin \"${path}\"\n.Lend${index}: .byte 0\n.popsection\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.s")
  file(CONFIGURE OUTPUT "${source}" CONTENT "${code}.quad 0, 0, 0\n" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}" COMPILE_OPTIONS -w)
  target_sources(${target} PRIVATE "${source}")
endfunction()
