# Makes shahmat-engine one file, and installs it with its libraries' licences.
target_link_libraries(engine_tablebase PRIVATE fathom)
target_link_options(shahmat-engine PRIVATE LINKER:--gc-sections)
if(WIN32)
  enable_language(RC)
  # A target of its own, since windres gives definitions to a shell unquoted.
  add_library(manifest OBJECT packaging/cross/engine.rc)
  target_link_libraries(shahmat-engine PRIVATE manifest)
  set_source_files_properties(base/decoding.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(base PRIVATE packaging/cross/windows_decoding.cpp)
  # So that the linker takes none of the readers of text files.
  set_target_properties(base engine_notation PROPERTIES UNITY_BUILD OFF)
  # Each thread gets the stack that it has on Linux.
  target_link_options(shahmat-engine PRIVATE -static LINKER:--stack,8388608)
  install(FILES /usr/share/doc/mingw-w64-common/copyright DESTINATION licences/mingw-w64
    COMPONENT engine OPTIONAL)
else()
  # Not the C library, whose iconv loads its tables as plug-ins.
  target_link_options(shahmat-engine PRIVATE -static-libstdc++ -static-libgcc)
endif()

install(TARGETS shahmat-engine DESTINATION . COMPONENT engine)
install(FILES packaging/cross/README.txt DESTINATION . COMPONENT engine)
foreach(name protobuf zlib fathom)
  install(FILES "${SHAHMAT_ENGINE_SOURCES}/${name}/debian/copyright" DESTINATION licences/${name}
    COMPONENT engine)
endforeach()
foreach(name libhwy cli11 libstdcxx)
  install(DIRECTORY "${SHAHMAT_LIBRARIES}/licences/${name}" DESTINATION licences COMPONENT engine)
endforeach()
