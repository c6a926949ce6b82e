# Defines MACRO as the path of FILE, for SHAHMAT_EMBED of base/embed.h in TARGET's sources.
function(shahmat_embed_file target macro file)
  set(path "${PROJECT_SOURCE_DIR}/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  # The hash makes the build and ccache, which cannot see into .incbin, notice a new file.
  file(SHA1 "${path}" hash)
  target_compile_definitions(${target} PRIVATE "${macro}=\"${path}\"" "${macro}_HASH=\"${hash}\"")
endfunction()
