# What find_package(shahmat) reads.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/shahmat-targets.cmake")
