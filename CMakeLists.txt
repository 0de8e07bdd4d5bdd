cmake_minimum_required(VERSION 3.25)
project(farframe VERSION 1.0.0 DESCRIPTION "A remote render service" LANGUAGES C CXX)

option(FARFRAME_TESTS "Build the C tests" ON)
option(FARFRAME_FUZZ "Build the fuzz targets with libFuzzer; needs Clang" OFF)
set(FARFRAME_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(FARFRAME_LANES "" CACHE STRING "Widths of vector to build for, such as 8; empty for all")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Lanes.cmake)

ff_add_folders(protocol renderer server clients/cli)
if(FARFRAME_TESTS)
  enable_testing()
  ff_add_folders(tests)
endif()

include(cmake/Install.cmake)
include(cmake/Packages.cmake)
