# The native halves of the benchmarks, built by `./run bench` alone.
add_custom_target(bench)

if(HISTKIT_WITH_CUDA)
  add_library(gpu_peers SHARED EXCLUDE_FROM_ALL gpu_peers.cu)
  set_target_properties(gpu_peers PROPERTIES CUDA_STANDARD 17)
  add_dependencies(bench gpu_peers)
endif()

find_package(GSL QUIET)
if(GSL_FOUND)
  add_library(cpu_peers SHARED EXCLUDE_FROM_ALL cpu_peers.c)
  target_link_libraries(cpu_peers PRIVATE histkit GSL::gsl)
  add_dependencies(bench cpu_peers)
endif()
