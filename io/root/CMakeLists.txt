file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(histkit_objects PRIVATE ${sources})

# The compression of ROOT files: each library's name, and its header.
foreach(codec IN ITEMS deflate:libdeflate.h zstd:zstd.h lz4:lz4hc.h lzma:lzma.h xxhash:xxhash.h)
  string(REGEX MATCH "(.*):(.*)" codec ${codec})
  set(name ${CMAKE_MATCH_1})
  find_path(HISTKIT_${name}_INCLUDE_DIR ${CMAKE_MATCH_2})
  find_library(HISTKIT_${name}_LIBRARY ${name})
  if(NOT HISTKIT_${name}_INCLUDE_DIR OR NOT HISTKIT_${name}_LIBRARY)
    message(FATAL_ERROR "histkit needs lib${name}, for ROOT files. Install lib${name}-dev (Debian, "
                        "Ubuntu), or see docs/install.md.")
  endif()
  target_include_directories(histkit_objects SYSTEM PRIVATE ${HISTKIT_${name}_INCLUDE_DIR})
  target_link_libraries(histkit_objects PUBLIC ${HISTKIT_${name}_LIBRARY})
endforeach()
