# find_package(histkit) gives histkit::histkit. With COMPONENTS mpi, it also gives histkit::mpi.
include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/histkit-targets.cmake)

if(mpi IN_LIST histkit_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/histkit_mpi-targets.cmake)
  find_dependency(MPI COMPONENTS C)
  include(${CMAKE_CURRENT_LIST_DIR}/histkit_mpi-targets.cmake)
  set(histkit_mpi_FOUND TRUE)
endif()

foreach(histkit_component IN LISTS histkit_FIND_COMPONENTS)
  if(histkit_FIND_REQUIRED_${histkit_component} AND NOT histkit_${histkit_component}_FOUND)
    set(histkit_FOUND FALSE)
    set(histkit_NOT_FOUND_MESSAGE "This histkit was built without the component ${histkit_component}.")
  endif()
endforeach()
