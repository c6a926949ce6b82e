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

# PyTorch may have loaded the system's libgcc_s first, and Highway needs that of GCC 13. So it gets
# ours, under a name of the same length.
execute_process(COMMAND "${PYTHON}" -c [[
from pathlib import Path
for source, target in ("libgcc_s.so.1", "libgcc_h.so.1"), ("libhwy.so.1", "libhwy.so.1"):
    Path(target).write_bytes(Path(source).read_bytes().replace(b"libgcc_s.so.1", b"libgcc_h.so.1"))
]] WORKING_DIRECTORY "${DESTINATION}" COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${LIBRARIES}/licences" DESTINATION "${DESTINATION}")
