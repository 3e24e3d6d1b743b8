file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(histkit_objects PRIVATE ${sources})
