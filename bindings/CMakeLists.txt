file(GLOB modules CONFIGURE_DEPENDS python/histkit/*)
list(FILTER modules EXCLUDE REGEX "/__pycache__$")

# In a wheel, the library and the command lie inside the package.
if(SKBUILD)
  set_target_properties(histkit_cli PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS histkit histkit_cli DESTINATION histkit)
  install(DIRECTORY python/histkit DESTINATION . PATTERN __pycache__ EXCLUDE)
  install(FILES python/_histkit_command.py DESTINATION .)
  return()
endif()

# The build tree holds a package of links, so that an edit to the Python source needs no rebuild.
set(package ${PROJECT_BINARY_DIR}/python/histkit)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../libhistkit.so ${package}/libhistkit.so SYMBOLIC)
