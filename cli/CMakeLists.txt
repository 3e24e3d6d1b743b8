file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(histkit_cli ${sources})
target_include_directories(histkit_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(histkit_cli PRIVATE histkit)
set_target_properties(histkit_cli PROPERTIES
  OUTPUT_NAME histkit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
