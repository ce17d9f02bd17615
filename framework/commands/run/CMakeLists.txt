leaklab_add_command(run SOURCES run.cpp LIBRARIES leaklab_cluster leaklab_report leaklab_view)
