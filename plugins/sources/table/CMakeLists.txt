leaklab_bundle_plugin(source table SOURCES table.cpp)
leaklab_add_test(plugins/sources/table LIBRARIES leaklab_tables NEEDS source-table)
