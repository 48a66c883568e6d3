calsweep_test(cli_tests
  SOURCES analyze_command_test.cpp guide_test.cpp import_command_test.cpp inspect_command_test.cpp
    progress_test.cpp
  LIBRARIES calsweep_cli)
add_dependencies(cli_tests calsweep)
