# Makes the build refuse an include that points up. A target owns the folders that its sources are
# in, and its files may include only from those and from the folders of what it links.

function(shahmat_compiled_targets directory result)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|STATIC|SHARED|MODULE")
      list(APPEND ${result} ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    shahmat_compiled_targets("${child}" ${result})
  endforeach()
  return(PROPAGATE ${result})
endfunction()

function(shahmat_check_layers)
  set(compiled "")
  shahmat_compiled_targets("${PROJECT_SOURCE_DIR}" compiled)
  set(layers "set(ROOT [[${PROJECT_SOURCE_DIR}]])\nset(targets ${compiled})\n")
  foreach(target IN LISTS compiled)
    foreach(property SOURCES SOURCE_DIR LINK_LIBRARIES)
      get_property(value TARGET ${target} PROPERTY ${property})
      string(APPEND layers "set(${property}_${target} [[${value}]])\n")
    endforeach()
    add_dependencies(${target} check_layers)
  endforeach()

  set(stem "${PROJECT_BINARY_DIR}/generated/layers")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_layers.cmake")
  file(CONFIGURE OUTPUT "${stem}.cmake" CONTENT "@layers@" @ONLY)
  add_custom_command(OUTPUT "${stem}.checked"
    COMMAND "${CMAKE_COMMAND}" "-DSTEM=${stem}" "-DBUILD=${PROJECT_BINARY_DIR}" -P "${script}"
    DEPENDS "${stem}.cmake" "${script}" DEPFILE "${stem}.d"
    COMMENT "Checking that includes point down" VERBATIM)
  add_custom_target(check_layers DEPENDS "${stem}.checked")
endfunction()

# Once every target has its links.
cmake_language(DEFER CALL shahmat_check_layers)
