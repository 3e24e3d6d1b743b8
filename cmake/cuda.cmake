# Decides HISTKIT_WITH_CUDA, and the cards to compile for.
set(HISTKIT_CUDA AUTO CACHE STRING "Build the GPU code: AUTO, ON or OFF")
set(HISTKIT_WITH_CUDA OFF)

if(HISTKIT_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
endif()
if(NOT HISTKIT_CUDA OR NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT CUDAToolkit_FOUND)
  if(HISTKIT_CUDA AND NOT HISTKIT_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "HISTKIT_CUDA is ON, but nvcc 12.0 or later was not found")
  endif()
  message(STATUS "histkit: building without CUDA, so GPU fills will give an error")
  return()
endif()

# Machine code for each generation since Volta, and PTX for those to come.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  if(CUDAToolkit_VERSION VERSION_LESS 13) # which dropped Volta
    list(PREPEND CMAKE_CUDA_ARCHITECTURES 70-real)
  endif()
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
  endif()
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
enable_language(CUDA)
set(HISTKIT_WITH_CUDA ON)
message(STATUS "histkit: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
