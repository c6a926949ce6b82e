# Run by cmake --install: puts the libraries that PROGRAM loads from outside the system into
# lib/shahmat, so that the install outlives the checkout and its environment.
set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/shahmat")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${PROGRAM}" RESOLVED_DEPENDENCIES_VAR libraries
  CONFLICTING_DEPENDENCIES_PREFIX twice
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|mvec|dl|rt|util|pthread|cuda|nvidia-ml)\\.so")
foreach(name IN LISTS twice_FILENAMES)
  # The loader takes that of the program's own FOLDERS, and not the system's, which may be older.
  unset(library)
  find_file(library "${name}" PATHS ${FOLDERS} NO_DEFAULT_PATH NO_CACHE)
  if(NOT library)
    list(GET twice_${name} 0 library)
  endif()
  list(APPEND libraries "${library}")
endforeach()

# These open their siblings while they run.
foreach(library IN LISTS libraries)
  if(library MATCHES "^(.*/lib(mkl_|cudnn|nvrtc|torch|caffe2))[^/]*$")
    file(GLOB siblings "${CMAKE_MATCH_1}*.so.[0-9]" "${CMAKE_MATCH_1}*.so.[0-9][0-9]"
      "${CMAKE_MATCH_1}-builtins.so.*" "${CMAKE_MATCH_1}_*.so")
    list(APPEND libraries ${siblings})
  endif()
endforeach()
list(REMOVE_DUPLICATES libraries)

message(STATUS "Installing: ${folder}")
file(MAKE_DIRECTORY "${folder}")
foreach(library IN LISTS libraries)
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" original)
  # On the same file system a hard link takes no room.
  file(REMOVE "${folder}/${name}")
  file(CREATE_LINK "${original}" "${folder}/${name}" COPY_ON_ERROR)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/lib/shahmat/${name}")
endforeach()
