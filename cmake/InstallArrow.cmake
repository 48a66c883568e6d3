# The plug-in goes where src/input/formats/arrow/plugin_loader.cpp looks, with a fetched Arrow.
if(NOT TARGET calsweep_arrow_plugin)
  return()
endif()

install(TARGETS calsweep_arrow_plugin LIBRARY DESTINATION ${plugin_folder})
if(fetched_arrow_libraries)
  set_target_properties(calsweep_arrow_plugin PROPERTIES INSTALL_RPATH $ORIGIN)
  install(DIRECTORY ${CALSWEEP_ARROW_FOLDER}/carried/ DESTINATION ${plugin_folder})
else()
  set_target_properties(calsweep_arrow_plugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
