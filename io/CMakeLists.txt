find_package(HDF5 1.10.3 COMPONENTS C)
if(NOT HDF5_FOUND)
  message(FATAL_ERROR "histkit needs HDF5 1.10.3 or later. Install libhdf5-dev (Debian, Ubuntu), "
                      "hdf5-devel (Fedora, AlmaLinux) or hdf5 (conda-forge).")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c hdf5/*.c layouts/*.c hdf5_format/*.c events/*.c file/*.c merge/*.c)
target_sources(histkit_objects PRIVATE ${sources})
target_include_directories(histkit_objects SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(histkit_objects PUBLIC ${HDF5_C_LIBRARIES})

# A parallel HDF5's headers include mpi.h, which may lie in another prefix.
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  target_include_directories(histkit_objects SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
endif()

add_subdirectory(root)

option(HISTKIT_MPI "Build libhistkit_mpi if MPI is found" ON)
if(HISTKIT_MPI)
  add_subdirectory(mpi)
endif()
