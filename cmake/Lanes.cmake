# The folders under renderer/cpu are compiled once for each width of vector that a processor of
# this kind may have.
set(FF_LANE_WIDTHS 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(FF_LANE_WIDTHS 4 8 16)
  set(FF_LANE_FLAGS_4 -msse4.1)
  set(FF_LANE_FLAGS_8 -mavx2 -mfma -mf16c -mbmi -mpopcnt)
  set(FF_LANE_FLAGS_16 ${FF_LANE_FLAGS_8} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
if(FARFRAME_LANES)
  set(FF_LANE_WIDTHS ${FARFRAME_LANES})
endif()

# clang-tidy reads a file once for each of its commands, so it is told of one width.
function(ff_lint_one_width target width)
  list(GET FF_LANE_WIDTHS 0 first)
  if(NOT width EQUAL first)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

# ff_lanes_library(NAME [WIDE LIBRARY...] [PLAIN LIBRARY...] [OPTIONS FLAG...]): makes NAME_4 and so
# on, each of which links the WIDE libraries of its own width.
function(ff_lanes_library name)
  cmake_parse_arguments(arg "" "" "WIDE;PLAIN;OPTIONS" ${ARGN})
  foreach(width IN LISTS FF_LANE_WIDTHS)
    list(TRANSFORM arg_WIDE APPEND _${width} OUTPUT_VARIABLE wide)
    ff_library(${name}_${width} ${wide} ${arg_PLAIN})
    ff_lint_one_width(${name}_${width} ${width})
    target_compile_definitions(${name}_${width} PUBLIC FF_LANES=${width})
    target_compile_options(${name}_${width} PUBLIC ${FF_LANE_FLAGS_${width}} PRIVATE ${arg_OPTIONS}
                           "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
  endforeach()
endfunction()

# ff_join_lanes(TARGET ENTRY LIBRARY...): links each width of the libraries into one object of TARGET,
# in which ENTRY is named ENTRY_WIDTH and every other symbol is hidden from the other widths.
function(ff_join_lanes target entry)
  foreach(width IN LISTS FF_LANE_WIDTHS)
    list(TRANSFORM ARGN APPEND _${width} OUTPUT_VARIABLE libraries)
    list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/lanes_${width}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o "${object}" --whole-archive ${archives}
      COMMAND "${CMAKE_OBJCOPY}" --redefine-sym ${entry}=${entry}_${width}
              --keep-global-symbol ${entry}_${width} "${object}"
      DEPENDS ${libraries}
      VERBATIM)
    target_sources(${target} PRIVATE "${object}")
    target_link_options(${target} INTERFACE LINKER:--undefined=${entry}_${width})
  endforeach()
endfunction()

# ff_lanes_unit_tests(LIBRARY...): as ff_unit_tests, but makes test-FOLDER-4 and so on, each of which
# links the libraries of its own width. It is skipped on a processor that lacks that width.
function(ff_lanes_unit_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(skipped 77)
  foreach(width IN LISTS FF_LANE_WIDTHS)
    set(name ${folder}-${width})
    add_library(skip-${name} OBJECT "${PROJECT_SOURCE_DIR}/tests/unit/skip_absent_lanes.c")
    target_compile_definitions(skip-${name} PRIVATE FF_LANES=${width} FF_SKIPPED=${skipped})
    list(TRANSFORM ARGN APPEND _${width} OUTPUT_VARIABLE libraries)
    ff_named_unit_tests(${name} skip-${name} ff_cpu ${libraries})
    ff_lint_one_width(test-${name} ${width})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skipped})
  endforeach()
endfunction()
