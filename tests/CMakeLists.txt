find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Left to ./run test --all.
string(JOIN : slow_cases *.ErrsAsOftenAsItSays* *.ErrsNoMoreThanItSays* References.*
  *.PlaysTheSameGamesWithItsCache* *.ForfeitsForACrash* *.LearnsInTheWayOfAGpu/resnet
  Fused.Counts Fused.IsChosen*)

function(shahmat_tests name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;LINKS" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support ${ARG_LINKS})
  # Protobuf's headers mark its arrays for ASan, but its library, built without ASan, does not.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT ASAN_OPTIONS=detect_container_overflow=0)
  # For ./run test: in one process, since loading LibTorch takes longer than most cases.
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 --gtest_filter=-${slow_cases}
    CONFIGURATIONS quick)
  set_tests_properties(${name} PROPERTIES LABELS quick)
endfunction()

add_library(test_support STATIC support/support.cpp)
target_link_libraries(test_support PUBLIC
  selfplay engine_notation GTest::gmock GTest::gtest GTest::gtest_main rapidcheck)
target_compile_definitions(test_support PRIVATE "SHAHMAT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
# Tests are compiled far more often than they run.
string(LENGTH "${SHAHMAT_SANITIZE}" sanitized)
target_compile_options(test_support PUBLIC $<IF:$<BOOL:${sanitized}>,-O0,-O1>)

add_library(test_outputs STATIC support/outputs.cpp)
target_link_libraries(test_outputs PUBLIC test_support nn_file rundir)

# The search's and the UCI loop's threads, apart so that ThreadSanitizer has little to build.
shahmat_tests(thread_tests FOLDERS engine/play LINKS engine_uci nn_batching base_host)

# The rest of what does not link LibTorch, and so can run under the sanitizers.
shahmat_tests(plain_tests
  FOLDERS base engine records nn selfplay arena rundir training web
  LINKS test_outputs records_file records_pgn nn_batching nn_cpu nn_v6 arena training_window
        training_config training_rating web_api ZLIB::ZLIB protobuf::libprotobuf)

if(SHAHMAT_TORCH)
  shahmat_tests(torch_tests
    FOLDERS nn/torch nn/warp training/torch
    LINKS test_outputs training_libtorch nn_cpu torch)
  add_test(NAME GpuCheck.OnTheCpu COMMAND gpu-check cpu)
endif()

# Built only by tests/fuzz/run, and named in every build so that the linters know them.
add_executable(fuzz-readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_link_libraries(fuzz-readers PRIVATE base_unpack engine_uci nn_cpu nn_file nn_v6 records_file
  records_json records_pgn training_window protobuf::libprotobuf -fsanitize=fuzzer)
add_library(library_example OBJECT EXCLUDE_FROM_ALL ../examples/library/best_move.cpp)
