leaklab_add_library(evidence SOURCES evidence.cpp words.cpp PRIVATE fmt::fmt)
leaklab_compile_quickly(leaklab_evidence)
leaklab_add_test(framework/evidence/evidence LIBRARIES leaklab_evidence)
