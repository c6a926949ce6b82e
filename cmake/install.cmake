# What cmake --install and cpack take: see docs/installing.md.
set(programs shahmat-engine)
if(SHAHMAT_TORCH)
  list(APPEND programs shahmat)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/shahmat;$ORIGIN/../lib")
install(TARGETS ${programs} RUNTIME DESTINATION bin COMPONENT programs)
if(SHAHMAT_BUNDLE)
  list(GET programs -1 largest)
  install(CODE "set(PROGRAM [[$<TARGET_FILE:${largest}>]])\nset(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])"
    COMPONENT programs)
  install(CODE "set(FOLDERS [[${CMAKE_BUILD_RPATH}]])" COMPONENT programs)
  install(SCRIPT cmake/bundle_libraries.cmake COMPONENT programs)
else()
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(CODE "if(NOT EXISTS [[${app_folder}/index.html]])
    message(WARNING \"The browser app was not built, so 'shahmat play' has no pages.\")
  endif()" COMPONENT programs)

# The programs have the presets, the network and the app inside them. These are to read and copy.
set(shared "${CMAKE_INSTALL_DATADIR}/shahmat")
install(DIRECTORY configs docs examples nets DESTINATION "${shared}" COMPONENT documents
  PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION "${shared}" COMPONENT documents)
install(FILES base/sealed/sealed.proto nn/file/network.proto records/file/games.proto
  training/learner/checkpoint.proto DESTINATION "${shared}/proto" COMPONENT documents)

if(NOT SHAHMAT_SANITIZE)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/shahmat-engine/" DESTINATION . USE_SOURCE_PERMISSIONS
    COMPONENT engine EXCLUDE_FROM_ALL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Shahmat;engine;/")
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_PACKAGE_FILE_NAME "shahmat-engine-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
