// How a RowStream would read a table, for a look that costs no epsilon. It tells nothing of a line
// that the user's names do not show to be the header.
#pragma once

#include <leaklab/query.hpp>

#include "tables/stream_rows.hpp"

namespace leaklab::tables {

struct StreamPreview {
  QueryPreview::Reading reading;
  Format format;  // with the header's delimiter
};

// Throws BadInput where a RowStream would, and also if the header could be a row.
StreamPreview preview_stream(const Data& data, const StreamOptions& options);

}  // namespace leaklab::tables
