add_executable(demo demo.c)
target_link_libraries(demo PRIVATE histkit::histkit m)
