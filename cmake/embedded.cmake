# Builds the files of configs/ into the program, so that a copied binary has them.
file(GLOB preset_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(preset_entries "")
foreach(path IN LISTS preset_files)
  get_filename_component(name "${path}" NAME_WE)
  file(READ "${path}" text)
  string(APPEND preset_entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
configure_file(training/config/presets.cpp.in generated/presets.cpp @ONLY)
target_sources(training_config PRIVATE "${PROJECT_BINARY_DIR}/generated/presets.cpp")

shahmat_embed_file(arena_contest SHAHMAT_BUILTIN_BOOK books/builtin.pgn)

# And the part that all Slurm jobs' scripts have in common.
if(TARGET cluster)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cluster/job.sh)
  file(READ cluster/job.sh job_supervisor)
  configure_file(cluster/job_supervisor.cpp.in generated/job_supervisor.cpp @ONLY)
  target_sources(cluster PRIVATE "${PROJECT_BINARY_DIR}/generated/job_supervisor.cpp")
endif()

# And the browser app, which ./run or the rule below builds with Node.
# Its index names every other file by its hash.
set(app_folder "${PROJECT_BINARY_DIR}/web-app")
set(app_source "${PROJECT_BINARY_DIR}/generated/app_archive.cpp")
if(SHAHMAT_APP)
  find_program(SHAHMAT_NPM npm REQUIRED)
  set(app_index "${app_folder}/index.html")
  file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS web/app/src/* web/app/public/*)
  add_custom_command(OUTPUT "${app_index}"
    COMMAND "${CMAKE_COMMAND}" "-DNPM=${SHAHMAT_NPM}" "-DSOURCE=${PROJECT_SOURCE_DIR}/web/app"
      "-DFOLDER=${app_folder}" -P "${PROJECT_SOURCE_DIR}/cmake/build_app.cmake"
    DEPENDS ${app_sources} web/app/index.html web/app/package-lock.json web/app/vite.config.ts
    VERBATIM)
  add_custom_target(browser_app DEPENDS "${app_index}")
  add_dependencies(web_server browser_app)
else()
  file(GLOB app_index CONFIGURE_DEPENDS "${app_folder}/index.html")
endif()
add_custom_command(OUTPUT "${app_source}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${app_folder}" "-DSOURCE=${app_source}"
    -P "${PROJECT_SOURCE_DIR}/cmake/app_archive.cmake"
  DEPENDS ${app_index} cmake/app_archive.cmake web/server/app_archive.cpp.in
  VERBATIM)
target_sources(web_server PRIVATE "${app_source}")
# The linter reads the unity files before anything is built, when this one does not exist.
set_source_files_properties("${app_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
