leaklab_add_command(ledger SOURCES ledger.cpp LIBRARIES leaklab_ledger leaklab_view)
