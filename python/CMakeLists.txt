# The package, in python/ of the build folder: see docs/python.md.
set(Python_EXECUTABLE "${SHAHMAT_PYTHON}")
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message(FATAL_ERROR "${Python_EXECUTABLE} has no nanobind: install that with pip or conda")
endif()
find_package(nanobind 2.10 CONFIG REQUIRED)

set(package "${PROJECT_BINARY_DIR}/python/shahmat")
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN shahmat ${sources})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
set_target_properties(nanobind-static-abi3 PROPERTIES UNITY_BUILD OFF COMPILE_OPTIONS -w)
target_link_libraries(_core PRIVATE cli)
# It exports nothing but its entry, since PyTorch has its own fmt and protobuf.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/shahmat"
  shahmat/*.py shahmat/*.pyi shahmat/py.typed)
foreach(file IN LISTS files)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/shahmat/${file}")
  add_custom_command(OUTPUT "${package}/${file}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${source}" "${package}/${file}" DEPENDS "${source}"
    COMMENT "" VERBATIM)
  list(APPEND copies "${package}/${file}")
endforeach()
add_custom_target(python ALL DEPENDS _core ${copies})

set(SHAHMAT_PYTHON_FOLDER . CACHE STRING "Where the component python is installed, in the prefix")
cmake_path(SET destination NORMALIZE "${SHAHMAT_PYTHON_FOLDER}/shahmat")
set(when COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core LIBRARY DESTINATION "${destination}" ${when})
install(DIRECTORY shahmat/ DESTINATION "${destination}" ${when} PATTERN __pycache__ EXCLUDE)
if(SKBUILD AND SHAHMAT_BUNDLE)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(CODE "set(MODULE [[$<TARGET_FILE:_core>]])
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
    set(PYTHON [[${Python_EXECUTABLE}]])
    set(LIBRARIES [[${SHAHMAT_LIBRARIES}]])
    set(DESTINATION [[${destination}/lib]])" ${when})
  install(SCRIPT "${PROJECT_SOURCE_DIR}/cmake/bundle_in_wheel.cmake" ${when})
else()
  set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
