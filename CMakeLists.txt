cmake_minimum_required(VERSION 3.22)

file(STRINGS include/histkit/base.h version_line REGEX "define HIST_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(histkit VERSION ${version} LANGUAGES C
        DESCRIPTION "Histograms with exact binning, filled on the CPU or a CUDA GPU")

option(HISTKIT_TESTS "Build the tests" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# So that an HDF5 from conda or a cluster's modules is still found after installation.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/flags.cmake)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
include(cmake/cuda.cmake)

# Each folder adds its sources here. Tests that need the internals link this instead of the library.
add_library(histkit_objects OBJECT)
target_include_directories(histkit_objects PUBLIC include .)
target_link_libraries(histkit_objects PUBLIC Threads::Threads m)

add_library(histkit SHARED)
add_library(histkit::histkit ALIAS histkit)
target_link_libraries(histkit PRIVATE histkit_objects)
target_include_directories(histkit PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(histkit PRIVATE LINKER:--as-needed
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions)

add_subdirectory(kernels)
add_subdirectory(src)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(bindings)

# A wheel holds only the package, which bindings/ installs.
if(SKBUILD)
  return()
endif()
include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(HISTKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
