find_package(Iconv REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

leaklab_add_library(tables
  SOURCES
    array.cpp byte_input.cpp cleaning.cpp collector.cpp column_reader.cpp dates.cpp decoder.cpp
    delimited.cpp dictionary.cpp format.cpp hdf5.cpp header.cpp header_search.cpp layout.cpp
    limits.cpp messages.cpp notation.cpp npy.cpp npy_header.cpp numbers.cpp read_table.cpp
    records.cpp sample.cpp service.cpp stream_rows.cpp text.cpp text_input.cpp unicode.cpp
  PRIVATE leaklab_loader fmt::fmt HDF5::HDF5 Iconv::Iconv ICU::uc ZLIB::ZLIB)

leaklab_add_test(framework/tables/read_table LIBRARIES leaklab_tables ZLIB::ZLIB)
foreach(name arrays columns round_trip stream_rows)
  leaklab_add_test(framework/tables/${name} LIBRARIES leaklab_tables)
endforeach()
