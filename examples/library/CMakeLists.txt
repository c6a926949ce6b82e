cmake_minimum_required(VERSION 3.25)
project(BestMove LANGUAGES CXX)

set(SHAHMAT_GIT_URL "" CACHE STRING "Fetch Shahmat from here, in place of finding it installed")
if(SHAHMAT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(shahmat GIT_REPOSITORY "${SHAHMAT_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(shahmat)
else()
  find_package(shahmat 0.1 REQUIRED)
endif()

add_executable(best-move best_move.cpp)
target_link_libraries(best-move PRIVATE shahmat::search)
