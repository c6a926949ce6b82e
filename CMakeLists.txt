cmake_minimum_required(VERSION 3.25)
project(Shahmat VERSION 0.1.0 LANGUAGES C CXX)

include(CMakeDependentOption)
option(SHAHMAT_TORCH "Build what needs LibTorch: training and the shahmat program" ON)
option(SHAHMAT_CORE_ONLY "Build only what needs nothing but the standard library and LibTorch" OFF)
cmake_dependent_option(SHAHMAT_PROGRAMS "Build more than the rules and search libraries" ON
  PROJECT_IS_TOP_LEVEL OFF)
option(SHAHMAT_APP "Build the browser app with npm; ./run does that itself" OFF)
option(SHAHMAT_BUNDLE "Install the shared libraries that the programs load, too" OFF)
option(SHAHMAT_TESTS "Build the tests" OFF)
option(SHAHMAT_WERROR "Treat warnings as errors" OFF)
set(SHAHMAT_LIBRARIES "" CACHE PATH "The small libraries of ./run --variant own")
set(SHAHMAT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(SHAHMAT_MARCH "auto" CACHE STRING "-march for the scalar code; SIMD kernels choose at run time")

include(cmake/compiler.cmake)
if(NOT SHAHMAT_PROGRAMS)
  include(cmake/public_libraries.cmake)
  return()
endif()
include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(cmake/layers.cmake)

# Most of the compiler's and the linter's time goes to headers, so a target's files share one pass.
option(CMAKE_UNITY_BUILD "Compile the files of a target together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# These set macros for what they include.
set_source_files_properties(
  base/archive/gzip.cpp nn/families/resnet/kernels/launch.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Links point down this list only. A library marked CORE may link only others so marked.
shahmat_library(base CORE LINKS Threads::Threads)
shahmat_library(base/sealed LINKS base ZLIB::ZLIB)
shahmat_library(base/archive LINKS base ZLIB::ZLIB)
shahmat_library(base/unpack LINKS base_archive LibArchive::LibArchive)
shahmat_library(base/output LINKS base)
shahmat_library(base/report LINKS base fmt::fmt nlohmann_json::nlohmann_json)
shahmat_library(base/log LINKS base_report spdlog::spdlog)
if(NOT SHAHMAT_CORE_ONLY)
  include(cmake/version.cmake)
endif()

shahmat_library(engine/board CORE LINKS base)
# Merging a position's small stores into vectors stalls the loads that follow.
target_compile_options(engine_board PRIVATE -fno-tree-slp-vectorize)
shahmat_library(engine/notation CORE LINKS engine_board)
shahmat_library(engine/tablebase CORE LINKS engine_board ${CMAKE_DL_LIBS})
shahmat_library(engine/search CORE LINKS engine_tablebase)
target_compile_options(engine_search PRIVATE -fno-tree-slp-vectorize)
shahmat_library(engine/play LINKS engine_notation engine_search)
shahmat_library(engine/uci LINKS engine_notation engine_play)

shahmat_library(records/game CORE LINKS engine_search)
shahmat_library(records/file LINKS records_game engine_notation zstd::libzstd_shared)
shahmat_library(records/pgn LINKS records_game engine_notation)
shahmat_library(records/json LINKS records_game engine_notation fmt::fmt)

shahmat_library(rundir/rating LINKS base)
shahmat_library(rundir LINKS rundir_rating base_report tomlplusplus::tomlplusplus)
shahmat_library(rundir/shards LINKS rundir records_file)

shahmat_library(nn CORE LINKS engine_search)
shahmat_library(nn/encoding CORE LINKS nn)
shahmat_library(nn/v6 LINKS nn_encoding records_game engine_notation)
shahmat_library(nn/cpu LINKS hwy::hwy)
if(TARGET nn_cpu)
  # The kernels keep arrays of vectors, which scalable vector types do not allow. Arm uses NEON.
  set(scalable "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
  # Beyond AVX-512 with VNNI, these add nothing that the kernels use, and are slow to compile.
  set(needless "HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2")
  target_compile_definitions(nn_cpu PUBLIC "HWY_DISABLED_TARGETS=(${scalable}|${needless})")
endif()
shahmat_library(nn/batching CORE LINKS nn_encoding)
shahmat_library(nn/probe CORE LINKS nn_batching)
shahmat_library(nn/torch CORE TORCH LINKS nn)

include(nn/families/families.cmake)
shahmat_library(nn/families/sparse/inputs CORE LINKS engine_board)
shahmat_family(sparse nn_families_sparse_inputs)
shahmat_family(resnet)
shahmat_library(nn/families/resnet/lc0 LINKS nn_families_resnet base_archive)
if(SHAHMAT_CUDA)
  # A target of its own, so that it has no precompiled header and nvcc reads little of LibTorch.
  add_library(nn_kernels STATIC nn/families/resnet/kernels/launch.cu)
  target_link_libraries(nn_kernels PRIVATE torch)
  target_link_libraries(nn_families_resnet_torch PRIVATE nn_kernels)
endif()
shahmat_registries()

shahmat_library(nn/file LINKS nn_families nn_families_resnet_lc0 base_sealed)
shahmat_library(nn/builtin LINKS nn_file)
shahmat_library(nn/sources LINKS nn_builtin rundir)
shahmat_library(nn/cuda CORE TORCH LINKS nn_models nn_probe)
shahmat_library(nn/host NEEDS_TORCH LINKS nn_cuda base_report)

shahmat_library(selfplay CORE LINKS records_game)
shahmat_library(selfplay/worker NEEDS_TORCH LINKS selfplay nn_host nn_sources rundir_shards)
shahmat_library(arena LINKS engine_notation engine_play base_unpack rundir_rating)
shahmat_library(arena/contest NEEDS_TORCH LINKS arena base_output nn_host nn_sources)

shahmat_library(training/window CORE LINKS records_game nn)
shahmat_library(training/step CORE TORCH LINKS training_window nn_models nn_probe)
shahmat_library(training/parallel CORE TORCH LINKS training_step)
if(SHAHMAT_NCCL_INCLUDE)
  set_source_files_properties(training/parallel/nccl_all_reduce.cpp PROPERTIES
    COMPILE_DEFINITIONS "SHAHMAT_NCCL;USE_C10D_NCCL" SKIP_PRECOMPILE_HEADERS ON)
endif()
shahmat_library(training/config LINKS training_window nn_families selfplay engine_notation rundir base_sealed)
shahmat_library(training/status LINKS training_config)
shahmat_library(training/rating LINKS nn_sources arena)
shahmat_library(training/learner NEEDS_TORCH
  LINKS training_step training_parallel training_config records_file nn_file)
shahmat_library(training/roles NEEDS_TORCH LINKS training_learner training_rating selfplay_worker)
shahmat_library(training/run NEEDS_TORCH LINKS training_roles arena_contest base_log base_version)
shahmat_library(training/data NEEDS_TORCH
  LINKS training_learner arena_contest rundir_shards records_json records_pgn nn_v6)

shahmat_library(cluster NEEDS_TORCH LINKS training_run)
shahmat_library(benchmarks/parts NEEDS_TORCH LINKS training_config training_step nn_host nn_cpu records_file engine_play)
shahmat_library(web/api LINKS training_status records_file engine_play base_unpack absl::strings)
shahmat_library(web/server LINKS web_api base_archive httplib_header)
# The HTTP library is very slow to optimise, and takes none of the time.
set_source_files_properties(web/server/server.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(SHAHMAT_TORCH)
  file(GLOB gpu_check_sources CONFIGURE_DEPENDS benchmarks/gpu/*.cpp)
  add_executable(gpu-check ${gpu_check_sources})
  target_link_libraries(gpu-check PRIVATE nn_cuda training_step training_parallel selfplay)
  shahmat_use_torch(gpu-check)
  if(NOT SHAHMAT_CORE_ONLY AND NOT SHAHMAT_TESTS)
    set_target_properties(gpu-check PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(NOT SHAHMAT_CORE_ONLY)
  # All that the linters need to have been built.
  get_property(headers GLOBAL PROPERTY SHAHMAT_GENERATED_HEADERS)
  add_custom_target(generated_headers DEPENDS ${headers})
  include(cmake/embedded.cmake)
  add_subdirectory(cli)
  include(cmake/public_libraries.cmake)
  include(cmake/install.cmake)
  if(SHAHMAT_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
