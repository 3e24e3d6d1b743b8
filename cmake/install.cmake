# What `cmake --install` puts in place. All paths are relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)

set(libraries histkit)
set(headers_left_out PATTERN mpi.h EXCLUDE)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/histkit)
if(TARGET histkit_mpi)
  list(APPEND libraries histkit_mpi)
  set(headers_left_out)
  set_target_properties(histkit_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
set_target_properties(${libraries} PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(histkit_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS histkit_cli)
install(DIRECTORY include/histkit TYPE INCLUDE ${headers_left_out})
install(FILES LICENSE TYPE DOC)
# An export for each, so that a program without MPI never has to find it.
foreach(library IN LISTS libraries)
  install(TARGETS ${library} EXPORT ${library}-targets)
  install(EXPORT ${library}-targets NAMESPACE histkit:: DESTINATION ${package_dir})
endforeach()
write_basic_package_version_file(histkit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/histkit-config.cmake ${PROJECT_BINARY_DIR}/histkit-config-version.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/histkit.pc.in histkit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/histkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
