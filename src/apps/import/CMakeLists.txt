add_library(calsweep_import STATIC archive_chunks.cpp destination.cpp import.cpp merged_table.cpp survey.cpp)
target_link_libraries(calsweep_import PUBLIC calsweep_base PRIVATE calsweep_archive calsweep_output)
