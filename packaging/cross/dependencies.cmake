# The engine's libraries, for a system that has no packages of them: built from Debian's source, or
# used as the headers of the small libraries alone.
set(sources "${SHAHMAT_ENGINE_SOURCES}")
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
find_package(Threads REQUIRED)
add_compile_options(-ffunction-sections -fdata-sections)
if(WIN32)
  # GCC does not align Windows' stack for AVX (its bug 54412).
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-muse-unaligned-vector-move>)
endif()

set(protobuf_BUILD_TESTS OFF CACHE BOOL "")
set(protobuf_BUILD_PROTOC_BINARIES OFF CACHE BOOL "")
set(protobuf_INSTALL OFF CACHE BOOL "")
set(protobuf_WITH_ZLIB OFF CACHE BOOL "")
add_subdirectory("${sources}/protobuf" protobuf EXCLUDE_FROM_ALL SYSTEM)
set_target_properties(libprotobuf-lite PROPERTIES UNITY_BUILD OFF)
target_compile_options(libprotobuf-lite PRIVATE -w -O1)
find_program(SHAHMAT_PROTOC protoc REQUIRED)
add_executable(protobuf::protoc IMPORTED)
set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION "${SHAHMAT_PROTOC}")
set(protoc_options lite:)
set(protobuf_library libprotobuf-lite)

function(shahmat_outside_library name)
  cmake_parse_arguments(ARG "" "HEADERS" "SOURCES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC "${ARG_HEADERS}")
endfunction()

set(zlib_files adler32 crc32 deflate inffast inflate inftrees trees zutil)
list(TRANSFORM zlib_files REPLACE ".+" "${sources}/zlib/\\0.c")
shahmat_outside_library(zlib HEADERS "${sources}/zlib" SOURCES ${zlib_files})
add_library(ZLIB::ZLIB ALIAS zlib)
shahmat_outside_library(fathom HEADERS "${sources}/fathom/src" SOURCES "${sources}/fathom/src/tbprobe.c")
target_compile_definitions(fathom PUBLIC SHAHMAT_LINKS_FATHOM TB_NO_THREADS TB_NO_HELPER_API)

# Apart, so that their neighbours do not hide the protobuf and the zlib above.
set(headers "${PROJECT_BINARY_DIR}/headers")
file(COPY "${SHAHMAT_LIBRARIES}/include/hwy" "${SHAHMAT_LIBRARIES}/include/CLI" DESTINATION "${headers}")
shahmat_outside_library(highway HEADERS "${headers}" SOURCES packaging/cross/highway_targets.cpp)
target_compile_definitions(highway PUBLIC HWY_HEADER_ONLY HWY_STATIC_DEFINE
  $<$<NOT:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>>:HWY_COMPILE_ONLY_STATIC>)
add_library(hwy::hwy ALIAS highway)
add_library(CLI11::CLI11 INTERFACE IMPORTED)
target_include_directories(CLI11::CLI11 INTERFACE "${headers}")
