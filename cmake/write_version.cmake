# Run as a script: writes SOURCE, which names the commit of the source in ROOT.
set(commit "")
if(EXISTS "${ROOT}/.git")
  execute_process(COMMAND git -C "${ROOT}" describe --always --dirty --abbrev=10 --exclude=*
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
else()
  # git archive and ./run pack fill this in.
  file(STRINGS "${ROOT}/cmake/commit.txt" commit REGEX "^[0-9a-f]+(-dirty)?$")
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
configure_file("${ROOT}/base/version/version.cpp.in" "${SOURCE}" @ONLY)
