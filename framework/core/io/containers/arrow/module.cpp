// Parquet and Feather files by Apache Arrow, which decodes them on the calling thread.
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <numeric>

#include "containers/arrow_module.hpp"

namespace leaklab::tables {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Item>
Item checked(arrow::Result<Item> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// No exception may cross the C interface, and Parquet's decoders throw.
class Batches : public arrow::RecordBatchReader {
 public:
  Batches(std::shared_ptr<arrow::Schema> schema, std::function<Batch()> next)
      : schema_(std::move(schema)), next_(std::move(next)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(Batch* batch) override try {
    *batch = next_();
    return arrow::Status::OK();
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }

  void export_to(ArrowArrayStream* out) && {
    check(
        arrow::ExportRecordBatchReader(std::make_shared<Batches>(schema_, std::move(next_)), out));
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::function<Batch()> next_;
};

// It is never destroyed, since Arrow's threads for input may free a buffer at any later time.
arrow::MemoryPool* capped_pool(std::size_t memory) {
  static auto* const pool = new arrow::CappedMemoryPool(
      arrow::system_memory_pool(),
      static_cast<std::int64_t>(std::min<std::size_t>(memory, INT64_MAX)));
  return pool;
}

class OpenFile : public ArrowFile {
 protected:
  OpenFile(int descriptor, std::size_t memory)
      : pool(capped_pool(memory)), file(checked(arrow::io::ReadableFile::Open(descriptor, pool))) {}

  arrow::MemoryPool* pool;
  std::shared_ptr<arrow::io::ReadableFile> file;
};

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

class ParquetFile : public OpenFile {
 public:
  ParquetFile(int descriptor, std::size_t memory) : OpenFile(descriptor, memory) {
    plain_ = reader({});
    metadata_ = plain_->parquet_reader()->metadata();
  }

  std::size_t rows() override { return static_cast<std::size_t>(metadata_->num_rows()); }

  void schema(ArrowSchema* out) override {
    std::shared_ptr<arrow::Schema> schema;
    check(plain_->GetSchema(&schema));
    check(arrow::ExportSchema(*schema, out));
  }

  void stream(const std::vector<int>& fields, std::size_t batch_rows,
              ArrowArrayStream* out) override {
    if (!coded_) coded_ = coded_reader();
    std::vector<int> leaves;
    for (const int field : fields) {
      add_leaves(plain_->manifest().schema_fields.at(static_cast<std::size_t>(field)), leaves);
    }
    std::vector<int> groups(static_cast<std::size_t>(metadata_->num_row_groups()));
    std::iota(groups.begin(), groups.end(), 0);
    coded_->set_batch_size(static_cast<std::int64_t>(batch_rows));
    const std::shared_ptr batches = checked(coded_->GetRecordBatchReader(groups, leaves));
    Batches(batches->schema(), [batches] {
      const Batch batch = checked(batches->Next());
      if (batch) check(batch->Validate());
      return batch;
    }).export_to(out);
  }

 private:
  std::shared_ptr<parquet::arrow::FileReader> coded_reader() {
    std::vector<int> texts;
    for (const auto& field : plain_->manifest().schema_fields) {
      const bool text = field.is_leaf() && arrow::is_base_binary_like(field.field->type()->id());
      if (text && has_few_values(field.column_index)) texts.push_back(field.column_index);
    }
    return texts.empty() ? plain_ : reader(texts);
  }

  std::shared_ptr<parquet::arrow::FileReader> reader(const std::vector<int>& as_dictionaries) {
    parquet::ArrowReaderProperties settings(false);
    settings.set_pre_buffer(false);
    for (const int leaf : as_dictionaries) settings.set_read_dictionary(leaf, true);
    parquet::ReaderProperties reading(pool);
    reading.enable_buffered_stream();
    reading.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file, reading, metadata_));
    return checked(builder.memory_pool(pool)->properties(settings)->Build());
  }

  // Arrow hashes a dictionary anew for each batch, so only a small one saves time.
  bool has_few_values(int leaf) const {
    constexpr std::int64_t most_bytes = 1 << 16;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const auto chunk = metadata_->RowGroup(group)->ColumnChunk(leaf);
      if (!chunk->has_dictionary_page() ||
          chunk->data_page_offset() - chunk->dictionary_page_offset() > most_bytes) {
        return false;
      }
    }
    return true;
  }

  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<parquet::arrow::FileReader> plain_;
  std::shared_ptr<parquet::arrow::FileReader> coded_;  // which keeps texts in their dictionaries
};

// The same buffers, under types that allow any value: bytes for texts, dates, times and decimals.
std::shared_ptr<arrow::ArrayData> as_bytes(const arrow::ArrayData& data) {
  auto bare = data.Copy();
  if (const auto* extension = dynamic_cast<const arrow::ExtensionType*>(data.type.get())) {
    bare->type = extension->storage_type();
  }
  const auto type = bare->type;
  const arrow::Type::type id = type->id();
  if (id == arrow::Type::DICTIONARY) {
    bare->dictionary = as_bytes(*data.dictionary);
    bare->type = arrow::dictionary(static_cast<const arrow::DictionaryType&>(*type).index_type(),
                                   bare->dictionary->type);
  } else if (arrow::is_list(id)) {
    const auto items = (bare->child_data[0] = as_bytes(*data.child_data[0]))->type;
    bare->type = id == arrow::Type::FIXED_SIZE_LIST
                     ? arrow::fixed_size_list(
                           items, static_cast<const arrow::FixedSizeListType&>(*type).list_size())
                     : (id == arrow::Type::LIST ? arrow::list(items) : arrow::large_list(items));
  } else if (arrow::is_temporal(id) || arrow::is_decimal(id)) {
    bare->type = arrow::fixed_size_binary(type->byte_width());
  }
  if (id == arrow::Type::STRING) bare->type = arrow::binary();
  if (id == arrow::Type::LARGE_STRING) bare->type = arrow::large_binary();
  if (id == arrow::Type::STRING_VIEW) bare->type = arrow::binary_view();
  return bare;
}

// Arrow's IPC format: a file with a footer, which is Feather 2, or a stream without.
class FeatherFile : public OpenFile {
 public:
  FeatherFile(int descriptor, std::size_t memory)
      : OpenFile(descriptor, memory),
        has_footer_(checked(file->ReadAt(0, 6))->ToString() == "ARROW1") {}

  std::size_t rows() override {
    std::int64_t count = 0;
    if (has_footer_) {
      count = checked(with_footer({})->CountRows());
    } else {
      const auto reader = without_footer({0});
      while (const Batch batch = checked(reader->Next())) count += batch->num_rows();
    }
    return static_cast<std::size_t>(count);
  }

  void schema(ArrowSchema* out) override {
    check(arrow::ExportSchema(
        *(has_footer_ ? with_footer({})->schema() : without_footer({})->schema()), out));
  }

  void stream(const std::vector<int>& fields, std::size_t /*batch_rows*/,
              ArrowArrayStream* out) override {
    if (!has_footer_) {
      const auto reader = without_footer(fields);
      Batches(reader->schema(), [reader] { return valid(checked(reader->Next())); }).export_to(out);
      return;
    }
    const auto reader = with_footer(fields);
    Batches(reader->schema(), [reader, next = 0]() mutable {
      const bool more = next < reader->num_record_batches();
      return more ? valid(checked(reader->ReadRecordBatch(next++))) : nullptr;
    }).export_to(out);
  }

 private:
  // Its offsets are the file's own, and may lead anywhere. Values are not checked: one person's
  // cell must not decide whether the file is read.
  static Batch valid(Batch batch) {
    if (!batch) return batch;
    check(batch->Validate());
    for (const auto& column : batch->column_data()) {
      check(arrow::MakeArray(as_bytes(*column))->ValidateFull());
    }
    return batch;
  }

  arrow::ipc::IpcReadOptions options(const std::vector<int>& fields) {
    auto chosen = arrow::ipc::IpcReadOptions::Defaults();
    chosen.memory_pool = pool;
    chosen.use_threads = false;
    chosen.included_fields = fields;
    return chosen;
  }

  std::shared_ptr<arrow::ipc::RecordBatchFileReader> with_footer(const std::vector<int>& fields) {
    return checked(arrow::ipc::RecordBatchFileReader::Open(file, options(fields)));
  }

  std::shared_ptr<arrow::RecordBatchReader> without_footer(const std::vector<int>& fields) {
    const auto bytes =
        checked(arrow::io::RandomAccessFile::GetStream(file, 0, checked(file->GetSize())));
    return checked(arrow::ipc::RecordBatchStreamReader::Open(bytes, options(fields)));
  }

  bool has_footer_;
};

template <class File>
std::unique_ptr<ArrowFile> open_as(int descriptor, std::size_t memory) {
  return std::make_unique<File>(descriptor, memory);
}

std::string parquet_bytes(ArrowSchema* schema, ArrowArray* array) {
  const Batch batch = checked(arrow::ImportRecordBatch(array, schema));
  const auto bytes = checked(arrow::io::BufferOutputStream::Create());
  parquet::WriterProperties::Builder settings;
  settings.compression(parquet::Compression::SNAPPY)->enable_page_checksum();
  // With Arrow's schema beside Parquet's, zones, durations and dictionaries come back as they were.
  const auto writer = checked(parquet::arrow::FileWriter::Open(
      *batch->schema(), arrow::default_memory_pool(), bytes, settings.build(),
      parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  check(writer->WriteRecordBatch(*batch));
  check(writer->Close());
  return checked(bytes->Finish())->ToString();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const ArrowModule leaklab_arrow{
    LEAKLAB_VERSION, &open_as<ParquetFile>, &open_as<FeatherFile>, &parquet_bytes};

}  // namespace leaklab::tables
