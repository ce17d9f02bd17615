leaklab_add_library(tally SOURCES counts.cpp means.cpp PUBLIC leaklab_columns)
