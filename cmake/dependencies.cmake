find_package(Threads REQUIRED)

if(NOT SHAHMAT_CORE_ONLY)
  find_package(zstd REQUIRED)
  find_package(ZLIB REQUIRED)
  # Newer protobuf needs its own package file, for Abseil; older ones have none.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
  endif()
  find_package(hwy 1.3 REQUIRED)
  foreach(package CLI11 fmt nlohmann_json spdlog tomlplusplus)
    find_package(${package} REQUIRED)
  endforeach()
  # Its own package would bring in OpenSSL, which is not used.
  find_path(SHAHMAT_HTTPLIB_INCLUDE httplib.h REQUIRED)
  add_library(httplib_header INTERFACE)
  target_include_directories(httplib_header SYSTEM INTERFACE "${SHAHMAT_HTTPLIB_INCLUDE}")
endif()

if(SHAHMAT_TORCH)
  find_package(Torch 2.10 REQUIRED)
  if(TARGET torch_cuda)
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_STANDARD_REQUIRED OFF) # CMake before 3.25.2 knows only 17, which will do
    set(SHAHMAT_CUDA ON)
    add_compile_definitions(SHAHMAT_CUDA)
    # A PyTorch wheel has it in a package beside its own.
    find_path(SHAHMAT_NCCL_INCLUDE nccl.h HINTS "${TORCH_INSTALL_PREFIX}/../nvidia/nccl/include")
  endif()
endif()
