// Parquet and Feather files, of which only the wanted columns are read, batch by batch.
#include <fmt/format.h>

#include <map>

#include "containers/arrow_load.hpp"
#include "containers/arrow_module.hpp"
#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/collector.hpp"
#include "tables/messages.hpp"

namespace leaklab::tables {
namespace {

// Some fields of a file, from its first row on.
class BatchCursor {
 public:
  BatchCursor(ArrowFile& file, std::vector<int> fields, std::size_t batch_rows)
      : fields_(std::move(fields)) {
    std::ranges::sort(fields_);
    fields_.erase(std::ranges::unique(fields_).begin(), fields_.end());
    file.stream(fields_, batch_rows, &stream_);
    host::schema_of(stream_, schema_);
  }

  // Moves on to at most that many rows, and gives their number, which is 0 at the end.
  std::size_t next(std::size_t most) {
    first_ += count_;
    while (batch_.release == nullptr || first_ == static_cast<std::size_t>(batch_.length)) {
      host::next_batch(stream_, batch_);
      first_ = count_ = 0;
      if (batch_.release == nullptr) return 0;
    }
    return count_ = std::min(most, static_cast<std::size_t>(batch_.length) - first_);
  }

  bool find(host::ArrowCells& cells, int field, const Data::Storage& shape) const {
    const auto place = std::ranges::lower_bound(fields_, field) - fields_.begin();
    return cells.find(schema_, batch_, static_cast<std::size_t>(place), shape, first_, count_);
  }

  std::optional<std::size_t> first_length() const { return host::first_length(schema_, batch_, 0); }

 private:
  std::vector<int> fields_;
  host::HeldArrow<ArrowArrayStream> stream_;
  host::HeldArrow<ArrowSchema> schema_;
  host::HeldArrow<ArrowArray> batch_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
};

class ArrowFileArray : public Array {
 public:
  ArrowFileArray(ByteInput& bytes, const Format& format, bool is_parquet)
      : bytes_(&bytes), decimal_(format.decimal) {
    kind = is_parquet ? "Parquet" : "Feather";
    has_nulls = true;
    header.where = bytes.label();
    const ArrowModule& module = arrow_module(header.where);
    const int descriptor = bytes.whole_file().release();
    host::HeldArrow<ArrowSchema> schema;
    or_refuse([&] {
      file_ = (is_parquet ? module.open_parquet : module.open_feather)(descriptor, table_memory());
      file_->schema(&schema);
    });
    need(schema.n_children > 0, "{}: it has no columns", header.where);
    rows = or_refuse([&] { return file_->rows(); });
    for (int field = 0; field < schema.n_children; ++field)
      add_field(*schema.children[field], field);
    row_bytes = shapes_.size() * sizeof(std::string);
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t /*first*/,
                          std::size_t count) override {
    require_readable(columns);
    std::vector<Block> blocks;
    blocks.reserve(columns.size());
    for (const std::size_t column : columns) blocks.push_back(shapes_[column]);
    if (columns.empty() || count == 0) return blocks;
    if (!cursor_) cursor_ = cursor_on(columns);
    for (std::size_t done = 0; done < count;) {
      done += advance(*cursor_, count - done);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        find_cells(*cursor_, columns[i]);
        cells_.extend_order(blocks[i].storage);
        cells_.append_to(blocks[i]);
      }
    }
    for (Block& block : blocks) set_decimal_mark(block, decimal_);
    return blocks;
  }

  // A few fields at a time, so that a wide table needs neither small batches nor much memory.
  void load(Collector& collector, const TableOptions& options) override {
    constexpr std::size_t fields_at_once = 16;
    require_readable(collector.selected());
    std::map<int, std::vector<std::size_t>> by_field;
    for (std::size_t i = 0; i < collector.selected().size(); ++i) {
      by_field[fields_[collector.selected()[i]]].push_back(i);
    }
    std::vector<std::size_t> group;
    std::size_t fields = 0;
    for (const auto& [field, indices] : by_field) {
      group.insert(group.end(), indices.begin(), indices.end());
      ++fields;
      if (fields % fields_at_once != 0 && fields < by_field.size()) continue;
      load_group(collector, group, options);
      group.clear();
    }
  }

 private:
  // Arrow's own reason may quote the file.
  template <class Work>
  std::invoke_result_t<Work> or_refuse(const Work& work) const try {
    return work();
  } catch (const std::exception& error) {
    throw BadInput(fmt::format(
        "{}: it cannot be read as {}: it is damaged, cut short or too large{}", header.where, kind,
        bytes_->guarded() ? "" : " (" + host::terminal_text(error.what()) + ")"));
  }

  // In a guarded file no row may decide how many columns there are.
  std::size_t list_length(const ArrowSchema& field, int number) {
    if (const auto fixed = host::fixed_length(field)) return *fixed;
    if (bytes_->guarded()) return 0;
    constexpr std::size_t few_rows = 256;
    return or_refuse([&] {
      for (BatchCursor lists(*file_, {number}, few_rows); lists.next(SIZE_MAX) > 0;) {
        if (const auto length = lists.first_length()) return *length;
      }
      return std::size_t{0};
    });
  }

  void add_field(const ArrowSchema& field, int number) {
    const std::string name = field.name == nullptr ? "" : field.name;
    std::size_t parts = host::is_list(field) ? list_length(field, number) : 0;
    if (parts + shapes_.size() > max_columns) parts = 0;
    for (Block& shape : host::columns_of(field, name, parts)) {
      name_column(shape);
      shapes_.push_back(std::move(shape));
      fields_.push_back(number);
    }
  }

  void require_readable(const std::vector<std::size_t>& columns) const {
    for (const std::size_t column : columns) {
      if (shapes_[column].type == Data::Type::foreign) {
        refuse_type(shapes_[column], header.where, bytes_->guarded());
      }
    }
  }

  std::unique_ptr<BatchCursor> cursor_on(const std::vector<std::size_t>& columns) {
    constexpr std::size_t batch_cells = std::size_t{1} << 19;
    std::vector<int> fields;
    std::size_t width = 0;
    for (const std::size_t column : columns) {
      if (!fields.empty() && fields.back() == fields_[column]) continue;
      fields.push_back(fields_[column]);
      width +=
          1 + (4 * shapes_[column].storage.parts);  // a list is read across, and so from the cache
    }
    batch_rows_ = std::clamp<std::size_t>(batch_cells / width, 64, 1 << 15);
    return or_refuse([&] { return std::make_unique<BatchCursor>(*file_, fields, batch_rows_); });
  }

  std::size_t advance(BatchCursor& cursor, std::size_t most) const {
    const std::size_t count = or_refuse([&] { return cursor.next(most); });
    need(count > 0, "{}: it is damaged: it lacks rows that it counts", header.where);
    return count;
  }

  void find_cells(const BatchCursor& cursor, std::size_t column) {
    const Data::Storage& shape = shapes_[column].storage;
    if (or_refuse([&] { return cursor.find(cells_, fields_[column], shape); })) return;
    throw BadInput(fmt::format(
        "{}: the lists of column {} differ in length, so they are no columns; leave it out",
        header.where, bytes_->quoted(shape.list)));
  }

  void load_group(Collector& collector, const std::vector<std::size_t>& indices,
                  const TableOptions& options) {
    std::vector<std::size_t> columns(indices.size());
    std::ranges::transform(indices, columns.begin(),
                           [&](std::size_t index) { return collector.selected()[index]; });
    const auto cursor = cursor_on(columns);
    BulkLoader bulk(options);
    for (std::size_t first = 0; first < rows;) {
      const std::size_t count = advance(*cursor, std::min(batch_rows_, rows - first));
      for (std::size_t i = 0; i < columns.size(); ++i) {
        find_cells(*cursor, columns[i]);
        if (bulk.add(cells_, collector.reader(indices[i]), first)) continue;
        cells_.extend_order(shapes_[columns[i]].storage);
        Block block = shapes_[columns[i]];
        cells_.append_to(block);
        set_decimal_mark(block, decimal_);
        add_block(collector, indices[i], block, first, options);
      }
      first += count;
      collector.check(rows);
    }
    need(or_refuse([&] { return cursor->next(1); }) == 0,
         "{}: it is damaged: it has more rows than it counts", header.where);
  }

  const ByteInput* bytes_;
  std::optional<char> decimal_;
  std::unique_ptr<ArrowFile> file_;
  std::vector<Block> shapes_;  // of each column
  std::vector<int> fields_;    // that it is, or is a part of
  std::unique_ptr<BatchCursor> cursor_;
  std::size_t batch_rows_ = 0;
  host::ArrowCells cells_;
};

}  // namespace

std::unique_ptr<Array> open_parquet(ByteInput& bytes, const Format& format) {
  return std::make_unique<ArrowFileArray>(bytes, format, true);
}

std::unique_ptr<Array> open_feather(ByteInput& bytes, const Format& format) {
  return std::make_unique<ArrowFileArray>(bytes, format, false);
}

}  // namespace leaklab::tables
