// A table to work on: a file, or columns in memory.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/frame.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

// Apache Arrow's C data and C stream interfaces (Apache License 2.0), under the guards that their
// specification prescribes, so that any other copy may be included too.
// NOLINTBEGIN
extern "C" {
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  const char* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};
#endif
}
// NOLINTEND

namespace leaklab {

// Values are copied in once, and copies of a Data share them. What is no table throws BadInput.
class LEAKLAB_EXPORT Data {
 public:
  // A text may still be read as a number or a date, as in a file; a category never is. A `foreign`
  // column had an Arrow type that cannot be read: it has only NaNs, and is an error once used.
  enum class Type : std::uint8_t {
    float64,
    float32,
    float16,
    int64,
    uint64,
    time,
    text,
    category,
    foreign
  };

  // How an Arrow or Parquet table held a column. It is written so again if all its values fit.
  struct Storage {
    std::string format{};  // of the values, as the C data interface spells it
    bool nullable = true;
    std::string codes{};  // the format of its indices, if it had a dictionary
    bool ordered = false;
    std::vector<std::string> order{};  // the levels of an ordered dictionary

    // A list column of equal lengths is `parts` columns, of which this is number `part`, from 0.
    std::string list{};
    std::string list_format{};
    bool list_nullable = true;
    std::size_t part = 0;
    std::size_t parts = 0;
  };

  // What a missing cell was: a null, a value ("" or NaN), or a null inside a list that is not null.
  enum class Gap : std::uint8_t { null, value, null_item };

  struct Column {
    std::string name{};
    Type type = Type::float64;
    std::vector<double> numbers{};        // NaN where missing; a time is in days since 1970
    std::vector<std::uint64_t> wholes{};  // beside those, the exact bits of integers and ticks
    std::vector<std::string> texts{};     // in place of those; "" where missing
    std::int64_t ticks_a_day = 1;         // days, or seconds down to nanoseconds
    Storage storage{};
    std::vector<Gap> gaps{};  // by row; it may end early, and the rest are then `null`

    bool has_texts() const { return type == Type::text || type == Type::category; }
    bool has_wholes() const { return type >= Type::int64 && type <= Type::time; }
    std::size_t rows() const { return has_texts() ? texts.size() : numbers.size(); }
  };

  Data() = default;  // in memory, with no columns
  Data(std::string path) : name_(std::move(path)), in_memory_(false) {}  // "-" is standard input
  Data(const char* path) : Data(std::string(path)) {}
  Data(const std::filesystem::path& path) : Data(path.string()) {}
  Data(FrameView frame);
  Data(const Frame& frame) : Data(frame.view()) {}
  explicit Data(std::vector<Column> columns);

  // Each is as long as the other columns, and has a name of its own.
  Data& add(std::string name, std::span<const double> values);
  Data& add(std::string name, std::span<const std::int64_t> values);
  Data& add(std::string name, std::span<const std::string> values);
  Data& add(Column column);

  // From struct arrays, such as record batches. They release their arguments, even if they throw.
  static Data from_arrow(ArrowArrayStream* stream);
  static Data from_arrow(ArrowSchema* schema, ArrowArray* array);

  // As a struct array, which the caller releases. Numbers have 64 bits, and missing cells are null.
  void to_arrow(ArrowSchema* schema, ArrowArray* array) const;

  // Likewise, but by each column's `storage` and `gaps`. A dictionary holds only the levels in use.
  void to_arrow_as_stored(ArrowSchema* schema, ArrowArray* array) const;

  bool in_memory() const { return in_memory_; }
  const std::string& name() const { return name_; }  // the path, or what messages call the table
  Data named(std::string name) const;                // a file keeps its path
  const std::vector<Column>& columns() const;        // none for a file

 private:
  struct Table;

  std::string name_ = "table";
  bool in_memory_ = true;
  std::shared_ptr<Table> table_;
};

}  // namespace leaklab
