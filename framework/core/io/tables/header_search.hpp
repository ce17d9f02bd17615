// Tells a table's header from the titles above it and from the rows below.
#pragma once

#include <cstddef>

#include "tables/format.hpp"
#include "tables/sample.hpp"

namespace leaklab::tables {

struct Start {
  std::size_t row = 0;  // in the sample
  bool is_header = true;
};

// `rows` is not empty.
Start find_start(const SampleRows& rows, const Format& format);

}  // namespace leaklab::tables
