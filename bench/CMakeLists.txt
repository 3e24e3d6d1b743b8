# The native halves of the benchmarks, built by `./run bench` alone.
add_custom_target(bench)

if(HISTKIT_WITH_CUDA)
  add_library(gpu_peers SHARED EXCLUDE_FROM_ALL gpu_peers.cu)
  set_target_properties(gpu_peers PROPERTIES CUDA_STANDARD 17)
  add_dependencies(bench gpu_peers)
endif()
