// The reader as the host lends it to plugins: LEAKLAB_SERVICE_TABLE_READER.
#pragma once

#include <leaklab/abi.h>

namespace leaklab::tables {

const leaklab_table_reader* reader_service();

}  // namespace leaklab::tables
