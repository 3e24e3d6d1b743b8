# A user's project, which knows histkit only as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

find_package(histkit 1.0 REQUIRED)
add_executable(from_c main.c)
add_executable(from_cpp main.cpp)
target_link_libraries(from_c PRIVATE histkit::histkit)
target_link_libraries(from_cpp PRIVATE histkit::histkit)

if(WITH_MPI)
  find_package(histkit 1.0 REQUIRED COMPONENTS mpi)
  add_executable(with_mpi ../../../examples/mpi/reduce.c)
  target_link_libraries(with_mpi PRIVATE histkit::mpi)
endif()
