leaklab_add_command(report SOURCES report.cpp LIBRARIES leaklab_report)
