leaklab_add_command(merge SOURCES merge.cpp LIBRARIES leaklab_store)
