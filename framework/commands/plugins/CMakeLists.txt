leaklab_add_command(plugins SOURCES plugins.cpp LIBRARIES leaklab_view)
