leaklab_add_library(cluster SOURCES executor.cpp slurm.cpp PUBLIC leaklab_runner)
leaklab_compile_quickly(leaklab_cluster)
