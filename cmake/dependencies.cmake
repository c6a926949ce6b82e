find_package(Threads REQUIRED)

if(NOT SHAHMAT_CORE_ONLY)
  find_package(zstd REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(LibArchive 3.4 REQUIRED)
  get_filename_component(archive_prefix "${LibArchive_INCLUDE_DIR}" DIRECTORY)
  if(SHAHMAT_LIBRARIES OR EXISTS "${archive_prefix}/conda-meta")
    # conda-forge's shared library loads ICU and the LGPL's libiconv, for a format that is not read.
    # From the static one, only what is used is linked.
    set(archive_needs zstd::libzstd_shared ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
    foreach(name libbz2.a liblzma.so.5 crypto)
      find_library(SHAHMAT_ARCHIVE_${name} ${name} PATHS "${archive_prefix}/lib" NO_DEFAULT_PATH REQUIRED)
      list(PREPEND archive_needs "${SHAHMAT_ARCHIVE_${name}}")
    endforeach()
    set_target_properties(LibArchive::LibArchive PROPERTIES
      IMPORTED_LOCATION "${archive_prefix}/lib/libarchive.a" INTERFACE_LINK_LIBRARIES "${archive_needs}")
    # Its tar writer shares a file with a table of all the writers, one of which needs libxml2.
    target_link_options(LibArchive::LibArchive INTERFACE LINKER:--gc-sections)
  endif()
  # Newer protobuf needs its own package file, for Abseil; older ones have none.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
  endif()
  set(protobuf_library protobuf::libprotobuf)
  find_package(hwy 1.3 REQUIRED)
  foreach(package absl CLI11 fmt nlohmann_json spdlog tomlplusplus)
    find_package(${package} REQUIRED)
  endforeach()
  # Its own package would bring in OpenSSL, which is not used.
  find_path(SHAHMAT_HTTPLIB_INCLUDE httplib.h REQUIRED)
  add_library(httplib_header INTERFACE)
  target_include_directories(httplib_header SYSTEM INTERFACE "${SHAHMAT_HTTPLIB_INCLUDE}")
endif()

if(SHAHMAT_TORCH)
  find_package(Torch 2.10 REQUIRED)
  # The C++ library must be searched first: a wheel's LibTorch exports parts of std::filesystem, and
  # its remove_all crashes.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_link_options(LINKER:--push-state,--no-as-needed -lstdc++ LINKER:--pop-state)
  endif()
  if(TARGET torch_cuda)
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    # CMake before 3.25.2 does not know that nvcc has it.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(SHAHMAT_CUDA ON)
    add_compile_definitions(SHAHMAT_CUDA)
    # It must be PyTorch's own, which a wheel has in a package beside it. Only a PyTorch that brings
    # none, as in a container, was built with the system's.
    find_path(SHAHMAT_NCCL_INCLUDE nccl.h NO_DEFAULT_PATH
      PATHS "${TORCH_INSTALL_PREFIX}/include" "${TORCH_INSTALL_PREFIX}/../nvidia/nccl/include")
    find_path(SHAHMAT_NCCL_INCLUDE nccl.h HINTS ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_INCLUDE_DIRS}
      PATH_SUFFIXES include)
    message(STATUS "nccl.h: ${SHAHMAT_NCCL_INCLUDE}")
  endif()
endif()

if(SHAHMAT_LIBRARIES)
  # Programs load these and the wheel's CUDA libraries, whatever the toolkit or LD_LIBRARY_PATH has.
  file(GLOB wheel_folders "${TORCH_INSTALL_PREFIX}/../nvidia/*/lib")
  list(PREPEND CMAKE_BUILD_RPATH "${SHAHMAT_LIBRARIES}/lib" "${TORCH_INSTALL_PREFIX}/lib" ${wheel_folders})
  add_link_options(LINKER:--disable-new-dtags)
  # The linker sees the host's libstdc++ and CUDA runtime, which may be older than those loaded.
  add_link_options(LINKER:--allow-shlib-undefined)
endif()
