leaklab_add_command(audit SOURCES audit.cpp verdict.cpp
  LIBRARIES leaklab_audit leaklab_digest leaklab_evidence leaklab_spec leaklab_tables leaklab_view
    fmt::fmt)
leaklab_add_test(framework/audit_command
  NEEDS leaklab measure-dp_audit mechanism-broken mechanism-discrete_gaussian mechanism-exponential
        mechanism-gaussian mechanism-geometric mechanism-laplace mechanism-randomized_response
        mechanism-uniform)
