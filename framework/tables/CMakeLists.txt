find_package(Iconv REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

leaklab_add_library(tables
  SOURCES
    array.cpp byte_input.cpp cell.cpp cleaning.cpp collector.cpp column_reader.cpp dates.cpp
    decimal.cpp delimited.cpp format.cpp hdf5.cpp header.cpp header_search.cpp layout.cpp
    messages.cpp notation.cpp npy.cpp npy_header.cpp numbers.cpp read_table.cpp records.cpp
    sample.cpp stream_header.cpp stream_rows.cpp text_input.cpp unicode.cpp
  PRIVATE leaklab_loader fmt::fmt HDF5::HDF5 Iconv::Iconv ICU::uc ZLIB::ZLIB)

leaklab_add_test(framework/tables/read_table LIBRARIES leaklab_tables ZLIB::ZLIB)
leaklab_add_test(framework/tables/columns LIBRARIES leaklab_tables)
leaklab_add_test(framework/tables/stream_rows LIBRARIES leaklab_tables)
leaklab_add_test(framework/tables/stream_arrays LIBRARIES leaklab_tables HDF5::HDF5)
