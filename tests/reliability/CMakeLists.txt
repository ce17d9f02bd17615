foreach(name outputs provenance supervision)
  leaklab_add_test(reliability/${name} LIBRARIES leaklab_end_to_end leaklab_cli leaklab_store
    NEEDS product estimator-linking estimator-moody mechanism-unruly future-library)
endforeach()
