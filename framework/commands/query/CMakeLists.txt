leaklab_add_command(query SOURCES printing.cpp query.cpp
  LIBRARIES leaklab_digest leaklab_evidence leaklab_ledger leaklab_query leaklab_view fmt::fmt)
leaklab_add_test(framework/query_command NEEDS leaklab)
