# Run as a script: copies ENGINE, with the libraries that it loads from outside the system, into
# FOLDER, which then works on a computer without the environment.
file(REMOVE_RECURSE "${FOLDER}.new")
file(COPY "${ENGINE}" DESTINATION "${FOLDER}.new")
get_filename_component(name "${ENGINE}" NAME)
set(copies "${FOLDER}.new/${name}")

# The C library is the other computer's own.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${ENGINE}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
file(MAKE_DIRECTORY "${FOLDER}.new/lib")
foreach(library IN LISTS libraries)
  get_filename_component(library_name "${library}" NAME)
  get_filename_component(library_folder "${library}" DIRECTORY)
  file(COPY_FILE "${library}" "${FOLDER}.new/lib/${library_name}")
  list(APPEND copies "${FOLDER}.new/lib/${library_name}")
endforeach()
file(RPATH_SET FILE "${FOLDER}.new/${name}" NEW_RPATH "$ORIGIN/lib")
execute_process(COMMAND "${STRIP}" --strip-unneeded ${copies} COMMAND_ERROR_IS_FATAL ANY)

file(COPY_FILE "${CMAKE_CURRENT_LIST_DIR}/../packaging/engine-README.txt" "${FOLDER}.new/README.txt")
# Conda keeps each package's licence in its cache; the small libraries have theirs with them.
foreach(package libprotobuf libabseil libhwy libzlib libgcc libstdcxx cli11 fmt tomlplusplus nlohmann_json)
  if(EXISTS "${library_folder}/../licences/${package}")
    file(COPY "${library_folder}/../licences/${package}" DESTINATION "${FOLDER}.new/licences")
  endif()
  file(GLOB records "${library_folder}/../conda-meta/${package}-[0-9]*.json")
  foreach(record IN LISTS records)
    file(READ "${record}" text)
    string(JSON cached ERROR_VARIABLE unknown GET "${text}" extracted_package_dir)
    file(GLOB licences "${cached}/info/licenses/*" "${cached}/share/licenses/*/*")
    file(COPY ${licences} DESTINATION "${FOLDER}.new/licences/${package}")
  endforeach()
endforeach()

file(REMOVE_RECURSE "${FOLDER}")
file(RENAME "${FOLDER}.new" "${FOLDER}")
