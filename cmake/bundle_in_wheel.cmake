# Run at install: copies what MODULE loads from LIBRARIES into DESTINATION, with the licences.
file(GET_RUNTIME_DEPENDENCIES MODULES "${MODULE}" DIRECTORIES "${LIBRARIES}/lib"
  RESOLVED_DEPENDENCIES_VAR loaded CONFLICTING_DEPENDENCIES_PREFIX twice)
foreach(name IN LISTS twice_FILENAMES)
  list(APPEND loaded ${twice_${name}})
endforeach()
cmake_path(ABSOLUTE_PATH DESTINATION BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
file(MAKE_DIRECTORY "${DESTINATION}")
foreach(library IN LISTS loaded)
  cmake_path(IS_PREFIX LIBRARIES "${library}" NORMALIZE is_ours)
  cmake_path(GET library FILENAME name)
  # A wheel can hold no links.
  if(is_ours)
    file(COPY_FILE "${library}" "${DESTINATION}/${name}")
  endif()
endforeach()

execute_process(COMMAND "${PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/isolate_in_wheel.py"
  WORKING_DIRECTORY "${DESTINATION}" COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${LIBRARIES}/licences" DESTINATION "${DESTINATION}")
