calsweep_test(results_tests
  SOURCES count_labels_test.cpp csv_test.cpp report_test.cpp sweep_map_test.cpp result_folder_test.cpp
  LIBRARIES calsweep_results)

find_package(Python3 COMPONENTS Interpreter)
add_test(NAME Report.InChromium
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py $<TARGET_FILE:calsweep>)
set_tests_properties(Report.InChromium PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
if(NOT Python3_FOUND)
  set_tests_properties(Report.InChromium PROPERTIES DISABLED ON)
endif()
