# The library base_version. Its one file is written anew when the commit or the source changes, so
# that a commit recompiles nothing else.
set(watched "")
foreach(folder arena base benchmarks/parts books cli cluster configs engine nets nn records rundir selfplay training)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/[a-z]*")
  list(APPEND watched ${files})
endforeach()
execute_process(COMMAND git rev-parse --path-format=absolute --git-path logs/HEAD
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE git_log
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS "${git_log}")
  list(APPEND watched "${git_log}")
endif()

set(version_source "${PROJECT_BINARY_DIR}/generated/version.cpp")
add_custom_command(OUTPUT "${version_source}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSOURCE=${version_source}"
    -P "${PROJECT_SOURCE_DIR}/cmake/write_version.cmake"
  DEPENDS ${watched}
  VERBATIM)
add_library(base_version STATIC "${version_source}")
set_target_properties(base_version PROPERTIES UNITY_BUILD OFF)
