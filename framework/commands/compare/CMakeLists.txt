leaklab_add_command(compare SOURCES compare.cpp LIBRARIES leaklab_view)
