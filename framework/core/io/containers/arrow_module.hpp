// The module arrow.so, which holds all that links Arrow and is opened only when it is needed.
#pragma once

#include <leaklab/data.hpp>

#include <memory>
#include <string>
#include <vector>

namespace leaklab::tables {

// It has one stream at a time, which it outlives. Failures throw std::runtime_error.
class ArrowFile {
 public:
  virtual ~ArrowFile() = default;

  virtual std::size_t rows() = 0;
  virtual void schema(ArrowSchema* out) = 0;

  // Of the `fields`, which ascend. Batches have about that many rows if the format lets them be
  // chosen, and texts may come with a dictionary that the schema does not have.
  virtual void stream(const std::vector<int>& fields, std::size_t batch_rows,
                      ArrowArrayStream* out) = 0;
};

// The module exports one of these, as `leaklab_arrow`. It is given a descriptor, which it then
// owns, and never a name, which Arrow might take for an address. The first `memory` given limits
// all its buffers.
struct ArrowModule {
  const char* version;  // of leaklab
  std::unique_ptr<ArrowFile> (*open_parquet)(int descriptor, std::size_t memory);
  std::unique_ptr<ArrowFile> (*open_feather)(int descriptor, std::size_t memory);
  std::string (*parquet_bytes)(ArrowSchema* schema, ArrowArray* batch);  // releases both
};

// Throws BadInput, which starts with `where`, if it cannot be used.
const ArrowModule& arrow_module(const std::string& where);

// A Parquet file of these columns, each as it was stored. Throws BadInput.
std::string parquet_file(std::vector<Data::Column> columns, const std::string& where);

}  // namespace leaklab::tables
