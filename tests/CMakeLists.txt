find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HISTKIT_BUILD=${PROJECT_BINARY_DIR}")

add_library(faults MODULE support/faults.c)

option(HISTKIT_C_TESTS "With HISTKIT_TESTS, build the C tests, which need cmocka" ON)
if(NOT HISTKIT_C_TESTS)
  message(STATUS "histkit: HISTKIT_C_TESTS is OFF, so the C tests are skipped")
  return()
endif()

find_package(PkgConfig QUIET)
pkg_check_modules(cmocka QUIET IMPORTED_TARGET cmocka)
if(NOT cmocka_FOUND)
  message(FATAL_ERROR "The C tests need cmocka. Install libcmocka-dev and pkg-config, or skip them "
                      "with -DHISTKIT_C_TESTS=OFF.")
endif()

# These reach inside the library. The rest see what users see.
set(internal_tests test_allocation test_cpu_quota test_device_failures test_gpu_plan)

file(GLOB_RECURSE c_tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS c_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE support)
  if(name IN_LIST internal_tests)
    target_link_libraries(${name} PRIVATE histkit_objects PkgConfig::cmocka)
  else()
    target_link_libraries(${name} PRIVATE histkit PkgConfig::cmocka Threads::Threads m)
  endif()
  add_test(NAME c/${name} COMMAND ${name})
  set_tests_properties(c/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

target_compile_definitions(test_root_damage PRIVATE ROOT_FILES="${CMAKE_CURRENT_SOURCE_DIR}/io/root/files")
target_sources(test_allocation PRIVATE support/failing_malloc.c)
target_link_options(test_allocation PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=tsearch,--wrap=free
  LINKER:--wrap=fsync,--wrap=time,--wrap=getentropy)
target_link_options(test_device_failures PRIVATE
  LINKER:--wrap=hk_gpu_enter,--wrap=hk_gpu_aside,--wrap=hk_gpu_await,--wrap=hk_gpu_read)
