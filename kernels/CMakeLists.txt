add_library(histkit_kernels STATIC
  tables.c cpu/add.c cpu/block.c cpu/fill.c cpu/find.c cpu/path.c cpu/reference.c cpu/share.c
  cpu/survey.c cpu/threads.c)
target_include_directories(histkit_kernels PUBLIC ../include ..)
target_link_libraries(histkit_kernels PUBLIC Threads::Threads m)
target_link_libraries(histkit_objects PUBLIC histkit_kernels)

# Only these files may use the wider instructions; path.c chooses among them at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(histkit_kernels PRIVATE cpu/avx2.c cpu/avx512.c)
  set_source_files_properties(cpu/avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(cpu/avx512.c PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()

if(NOT HISTKIT_WITH_CUDA)
  target_sources(histkit_kernels PRIVATE cuda/absent.c)
  return()
endif()

target_sources(histkit_kernels PRIVATE cuda/dense.cu cuda/fill.cu cuda/private.cu cuda/scans.cu
  cuda/choose.c cuda/feed.c cuda/launch.c cuda/runtime.c cuda/slice.c cuda/sums.c cuda/survey.c)
set_target_properties(histkit_kernels PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
target_compile_options(histkit_kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--threads=0>)
target_link_libraries(histkit_kernels PRIVATE CUDA::cudart_static)
