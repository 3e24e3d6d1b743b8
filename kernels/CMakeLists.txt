file(GLOB portable CONFIGURE_DEPENDS lookup/*.c cpu/*.c cuda/plan/*.c)
list(FILTER portable EXCLUDE REGEX "/avx[^/]*$")
add_library(histkit_kernels STATIC ${portable})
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

file(GLOB gpu CONFIGURE_DEPENDS cuda/*.c cuda/device/*.cu)
list(FILTER gpu EXCLUDE REGEX "/absent.c$")
target_sources(histkit_kernels PRIVATE ${gpu})
set_target_properties(histkit_kernels PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
target_compile_options(histkit_kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--threads=0>)
# Only nvcc's launch stubs, which we never call, would need libstdc++. Loading the system's copy
# would keep a ROOT that needs a newer one, as conda's does, from loading after histkit.
target_compile_options(histkit_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>")
target_link_libraries(histkit_kernels PRIVATE CUDA::cudart_static)
