leaklab_add_library(ledger SOURCES amount.cpp ledger.cpp PRIVATE leaklab_digest leaklab_store)
leaklab_compile_quickly(leaklab_ledger)
leaklab_add_test(framework/ledger LIBRARIES leaklab_ledger NEEDS leaklab)
