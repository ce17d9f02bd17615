leaklab_add_command(mi SOURCES mi.cpp
  LIBRARIES leaklab_estimate leaklab_evidence leaklab_tables leaklab_view fmt::fmt)
