# For pip, by scikit-build-core: the Python package alone.
set(SHAHMAT_TORCH OFF CACHE BOOL "" FORCE)
set(SHAHMAT_PYTHON "${Python_EXECUTABLE}" CACHE FILEPATH "" FORCE)
if(NOT SHAHMAT_BUNDLE)
  return()
endif()

# The small libraries, from a pack or from conda-forge. They go into the wheel.
execute_process(COMMAND "${CMAKE_COMMAND}" -E env "SHAHMAT_BUILD=${PROJECT_BINARY_DIR}/run"
    "SHAHMAT_ENVS=${PROJECT_BINARY_DIR}" bash "${PROJECT_SOURCE_DIR}/run" --libraries
  OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Could not get the small libraries. To use those of this computer, which "
    "docs/building.md lists: pip install -Ccmake.define.SHAHMAT_BUNDLE=OFF .")
endif()
set(SHAHMAT_LIBRARIES "${libraries}" CACHE PATH "" FORCE)
list(PREPEND CMAKE_PREFIX_PATH "${libraries}")
