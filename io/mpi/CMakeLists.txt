find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "histkit: no MPI, so libhistkit_mpi is not built")
  return()
endif()

# A library of its own, so that libhistkit is the same in every build and never links MPI.
add_library(histkit_mpi SHARED reduce.c)
add_library(histkit::mpi ALIAS histkit_mpi)
target_link_libraries(histkit_mpi PUBLIC histkit MPI::MPI_C)
target_link_options(histkit_mpi PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(histkit_mpi PROPERTIES
  EXPORT_NAME mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# tests/io/mpi/test_mpi.py runs these under mpirun.
if(HISTKIT_TESTS)
  add_executable(mpi_cases ${PROJECT_SOURCE_DIR}/tests/io/mpi/cases.c)
  add_executable(mpi_example ${PROJECT_SOURCE_DIR}/examples/mpi/reduce.c)
  target_link_libraries(mpi_cases PRIVATE histkit_mpi)
  target_link_libraries(mpi_example PRIVATE histkit_mpi)
endif()
