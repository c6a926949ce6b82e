# shahmat::rules and shahmat::search, for other projects: see docs/library.md.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
set(header_destination "${CMAKE_INSTALL_INCLUDEDIR}/shahmat")
set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/shahmat")
# A project that builds ours within its own does not install it.
set(how_installed COMPONENT library)
if(NOT PROJECT_IS_TOP_LEVEL)
  list(APPEND how_installed EXCLUDE_FROM_ALL)
endif()

# HEADERS are those that users begin with. They are installed with what they include, and no others.
function(shahmat_public_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;HEADERS;LINKS" ${ARGN})
  set(target shahmat_${name})
  add_library(${target} STATIC)
  add_library(shahmat::${name} ALIAS ${target})
  foreach(folder IN LISTS ARG_FOLDERS)
    if(SHAHMAT_PROGRAMS)
      string(REPLACE "/" "_" compiled "${folder}")
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${compiled}>)
      add_dependencies(programs ${target})
    else()
      file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
      target_sources(${target} PRIVATE ${sources})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<INSTALL_INTERFACE:${header_destination}>")
  target_link_libraries(${target} PUBLIC ${ARG_LINKS})
  install(TARGETS ${target} EXPORT shahmat ARCHIVE ${how_installed})
  install(CODE "set(ROOT [[${PROJECT_SOURCE_DIR}]])
    set(PATTERNS [[${ARG_HEADERS}]])
    set(DESTINATION [[${header_destination}]])"
    SCRIPT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/install_headers.cmake" ${how_installed})
endfunction()

shahmat_public_library(rules FOLDERS base engine/board engine/notation
  HEADERS base/error.h engine/board/game.h engine/board/movegen.h engine/notation/*.h
  LINKS Threads::Threads)
shahmat_public_library(search FOLDERS engine/tablebase engine/search engine/play
  HEADERS engine/play/thinker.h engine/search/evaluator.h engine/search/search_options.h
  LINKS shahmat_rules ${CMAKE_DL_LIBS})

install(EXPORT shahmat NAMESPACE shahmat:: FILE shahmat-targets.cmake
  DESTINATION "${package_destination}" ${how_installed})
write_basic_package_version_file("${PROJECT_BINARY_DIR}/generated/shahmat-config-version.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/shahmat-config.cmake"
  "${PROJECT_BINARY_DIR}/generated/shahmat-config-version.cmake"
  DESTINATION "${package_destination}" ${how_installed})
