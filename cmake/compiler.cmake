set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The Python extension links the same libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Never by the CPU that builds: a cluster's compute nodes may be older or newer than its login node.
# The SIMD kernels choose newer instructions at run time, and the rest gains little by them.
set(march "${SHAHMAT_MARCH}")
if(march STREQUAL "auto")
  set(march "")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(march x86-64-v2)
  endif()
endif()

# For this directory, so that none of it reaches a project that links ours.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated")
include_directories("${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/generated")
add_compile_definitions(SHAHMAT_VERSION="${PROJECT_VERSION}")
# The floating-point flags let loops vectorise and keep NaN checks. Without contraction, the
# search's signature is the same on every CPU.
set(cxx_options -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math -ffp-contract=off
  -fno-semantic-interposition $<$<BOOL:${march}>:-march=${march}> $<$<BOOL:${SHAHMAT_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")
if(SHAHMAT_SANITIZE)
  add_compile_options(
    -fsanitize=${SHAHMAT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SHAHMAT_SANITIZE})
endif()
