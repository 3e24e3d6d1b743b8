find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB c_tests CONFIGURE_DEPENDS c/test_*.c)
foreach(source IN LISTS c_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE histkit PkgConfig::cmocka Threads::Threads m)
  add_test(NAME c/${name} COMMAND ${name})
endforeach()

add_test(NAME python COMMAND Python::Interpreter -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HISTKIT_BUILD=${PROJECT_BINARY_DIR}")
