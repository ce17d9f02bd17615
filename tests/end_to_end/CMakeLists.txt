foreach(name commands faults release release_assurance run slurm summaries tuning)
  leaklab_add_test(end_to_end/${name} LIBRARIES leaklab_end_to_end
    NEEDS product estimator-moody mechanism-learner source-binning future-library foreign-library)
endforeach()

leaklab_add_library(end_to_end SOURCES examples.cpp PUBLIC leaklab_support)
target_compile_options(leaklab_end_to_end PRIVATE -Og)
find_program(H5DUMP h5dump REQUIRED)
target_compile_definitions(leaklab_end_to_end PRIVATE LEAKLAB_H5DUMP="${H5DUMP}")
leaklab_add_test(framework/view/view LIBRARIES leaklab_view)
leaklab_add_test(end_to_end/fixtures LIBRARIES leaklab_end_to_end leaklab_store NEEDS product)
leaklab_add_test(end_to_end/fitted_claims LIBRARIES leaklab_end_to_end NEEDS product)
