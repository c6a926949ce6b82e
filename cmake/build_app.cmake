# Run as a script: builds the browser app of SOURCE into FOLDER, from a copy, with NPM.
set(copy "${FOLDER}.source")
file(REMOVE_RECURSE "${copy}")
file(COPY "${SOURCE}/" DESTINATION "${copy}" PATTERN node_modules EXCLUDE)
execute_process(COMMAND "${NPM}" ci --ignore-scripts --loglevel=error
  WORKING_DIRECTORY "${copy}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND node_modules/.bin/vite build --logLevel warn --outDir "${FOLDER}" --emptyOutDir
  WORKING_DIRECTORY "${copy}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${copy}")
