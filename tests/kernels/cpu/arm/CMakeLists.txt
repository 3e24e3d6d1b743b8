# The library without its files, so that a cross-compiler needs no HDF5.
cmake_minimum_required(VERSION 3.22)
project(histkit_arm LANGUAGES C)

include(../../../../cmake/flags.cmake)
find_package(Threads REQUIRED)
add_library(histkit_objects OBJECT)
add_subdirectory(../../../../kernels kernels)
add_subdirectory(../../../../src src)

add_executable(print_bins print_bins.c)
target_link_libraries(print_bins PRIVATE histkit_objects)
