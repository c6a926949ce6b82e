add_executable(shahmat-engine main.cpp ../start/cpu_check.cpp)
target_link_libraries(shahmat-engine PRIVATE nn_sources base_version engine_uci nn_cpu CLI11::CLI11)
add_custom_target(programs DEPENDS shahmat-engine)
if(NOT SHAHMAT_SANITIZE AND NOT SHAHMAT_ENGINE_SOURCES)
  # Makes room in the program for the path that the copy gets.
  set_property(TARGET shahmat-engine APPEND PROPERTY BUILD_RPATH "$ORIGIN/lib")
  add_custom_command(TARGET shahmat-engine POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DENGINE=$<TARGET_FILE:shahmat-engine>" "-DSTRIP=${CMAKE_STRIP}"
      "-DCMAKE_OBJDUMP=${CMAKE_OBJDUMP}" "-DFOLDER=${PROJECT_BINARY_DIR}/shahmat-engine"
      -P "${PROJECT_SOURCE_DIR}/cmake/engine_folder.cmake"
    VERBATIM)
endif()
