leaklab_add_library(audit SOURCES inputs.cpp trial.cpp PRIVATE leaklab_loader leaklab_tables)
leaklab_compile_quickly(leaklab_audit)
