leaklab_add_command(export SOURCES export.cpp LIBRARIES leaklab_view)
