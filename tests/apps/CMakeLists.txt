calsweep_test(apps_tests
  SOURCES advice_test.cpp analyze_command_test.cpp answers_command_test.cpp
    apply_command_test.cpp deadline_test.cpp
    decisions_command_test.cpp guide_test.cpp import_command_test.cpp import_test.cpp
    inspect_command_test.cpp inspect_test.cpp meaning_test.cpp pressure_test.cpp
    progress_test.cpp question_search_test.cpp scale_test.cpp shared_files_test.cpp
    shapes_command_test.cpp simulate_test.cpp stored_shapes_test.cpp verdict_command_test.cpp
  LIBRARIES calsweep_apps)
add_dependencies(apps_tests calsweep)
