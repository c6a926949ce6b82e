# shahmat_library(FOLDER [CORE] [TORCH | NEEDS_TORCH] LINKS ...)
# One static library from a folder's .cpp and .proto files, named after it: engine/board gives
# engine_board. TORCH: its sources include LibTorch. NEEDS_TORCH: it links one that does.
function(shahmat_library folder)
  cmake_parse_arguments(ARG "CORE;TORCH;NEEDS_TORCH" "" "LINKS" ${ARGN})
  if((SHAHMAT_CORE_ONLY AND NOT ARG_CORE) OR (NOT SHAHMAT_TORCH AND (ARG_TORCH OR ARG_NEEDS_TORCH)))
    return()
  endif()
  string(REPLACE "/" "_" name "${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_LINKS})

  file(GLOB schemas CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${folder}/*.proto")
  foreach(schema IN LISTS schemas)
    string(REPLACE ".proto" ".pb" stem "${PROJECT_BINARY_DIR}/generated/${schema}")
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.h"
      COMMAND protobuf::protoc "--cpp_out=${protoc_options}${PROJECT_BINARY_DIR}/generated" "${schema}"
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      DEPENDS "${PROJECT_SOURCE_DIR}/${schema}"
      VERBATIM)
    target_sources(${name} PRIVATE "${stem}.cc")
    set_property(GLOBAL APPEND PROPERTY SHAHMAT_GENERATED_HEADERS "${stem}.h")
    set_source_files_properties("${stem}.cc" PROPERTIES COMPILE_OPTIONS -w)
    target_link_libraries(${name} PRIVATE ${protobuf_library})
  endforeach()

  if(ARG_TORCH)
    shahmat_use_torch(${name})
  endif()
endfunction()

# LibTorch's headers are slow to compile, so its users share one precompiled header.
function(shahmat_use_torch target)
  target_link_libraries(${target} PRIVATE torch)
  # A wheel has its own fmt and protobuf among its headers. They come first here, and nowhere else.
  target_include_directories(${target} SYSTEM PRIVATE "${TORCH_INSTALL_PREFIX}/include")
  if(SHAHMAT_NCCL_INCLUDE)
    # Before the CUDA Toolkit's headers, among which there may be another nccl.h.
    target_include_directories(${target} SYSTEM PRIVATE "${SHAHMAT_NCCL_INCLUDE}")
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    # As the libraries, whose precompiled header it shares.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
  if(target STREQUAL "nn_torch")
    target_precompile_headers(${target} PRIVATE <ATen/ATen.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM nn_torch)
  endif()
endfunction()
