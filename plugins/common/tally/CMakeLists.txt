leaklab_add_library(tally SOURCES counts.cpp diversity.cpp means.cpp PUBLIC leaklab_columns)
