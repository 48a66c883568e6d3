# What a wheel holds besides the module. The paths are inside the Python package.
install(TARGETS calsweep RUNTIME DESTINATION bin)
