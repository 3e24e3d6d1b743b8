# Links, so that an edit to the Python source needs no rebuild.
file(GLOB modules CONFIGURE_DEPENDS python/histkit/*.py python/histkit/py.typed)
file(MAKE_DIRECTORY ${HISTKIT_PACKAGE_DIR})
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${HISTKIT_PACKAGE_DIR}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libhistkit.so ${HISTKIT_PACKAGE_DIR}/libhistkit.so SYMBOLIC)
