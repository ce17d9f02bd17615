#include "executors/wire.hpp"

namespace cereal {

using leaklab::Value;

void save(BinaryOutputArchive& archive, const Value& value) {
  archive(value.type(), value.integer(), value.real(), value.text(), value.keys(), value.items());
}

void load(BinaryInputArchive& archive, Value& value) {
  leaklab_value raw{};
  Value::Type type{};
  std::string text;
  std::vector<std::string> keys;
  std::vector<Value> items;
  archive(type, raw.integer, raw.real, text, keys, items);
  raw.type = static_cast<std::int32_t>(type);
  raw.text = text.c_str();
  value = type == Value::Type::list ? Value::list(items) : Value::from_raw(raw);
  for (std::size_t i = 0; i < keys.size(); ++i) value.set(keys[i], std::move(items[i]));
}

void save(BinaryOutputArchive& archive, const leaklab::Frame& frame) {
  archive(frame.columns());
  for (const leaklab::ColumnView column : frame) {
    archive(column.name(), std::vector(column.values().begin(), column.values().end()),
            column.type(), column.levels());
  }
}

void load(BinaryInputArchive& archive, leaklab::Frame& frame) {
  std::size_t columns = 0;
  for (archive(columns); frame.columns() < columns;) {
    std::string name;
    std::vector<double> values;
    leaklab::ColumnType type{};
    std::vector<std::string> levels;
    archive(name, values, type, levels);
    frame.add(std::move(name), std::move(values), type, std::move(levels));
  }
}

void save(BinaryOutputArchive& archive, const std::filesystem::path& path) {
  archive(path.native());
}

void load(BinaryInputArchive& archive, std::filesystem::path& path) {
  std::string text;
  archive(text);
  path = text;
}

void save(BinaryOutputArchive& archive, const leaklab::Data& data) { archive(data.name()); }

void load(BinaryInputArchive& archive, leaklab::Data& data) {
  std::string name;
  archive(name);
  data = name;
}

}  // namespace cereal

namespace leaklab::host {

std::string pack_table(const Data& table) { return pack(table.columns()); }

Data unpack_table(std::string bytes) {
  return Data(unpack<std::vector<Data::Column>>(std::move(bytes)));
}

}  // namespace leaklab::host
