leaklab_add_command(run SOURCES run.cpp LIBRARIES leaklab_runner leaklab_view)
