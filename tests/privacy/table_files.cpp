#include "table_files.hpp"

#include <hdf5.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace leaklab::test {
namespace {

using Container = FileFormat::Container;

struct Field {
  std::string type;  // as NumPy spells it
  std::size_t size = 0;
  std::string items{};
};

template <class Number>
std::optional<Number> number_in(const std::string& cell) {
  Number number{};
  const auto parsed = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != cell.data() + cell.size()) return std::nullopt;
  return number;
}

template <class Number>
void append(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
std::optional<Field> numeric_field(const Cells& cells, const char* type, std::size_t longest) {
  Field field{type, sizeof(Number)};
  for (const std::string& cell : cells) {
    const auto number = number_in<Number>(cell);
    if (!number || cell.size() > longest) return std::nullopt;
    append(field.items, *number);
  }
  return field;
}

Field field_of(const CellRows& rows, std::size_t column) {
  Cells cells;
  for (const Cells& row : rows) cells.push_back(column < row.size() ? row[column] : "");
  if (auto field = numeric_field<std::int64_t>(cells, "<i8", 20)) return *field;
  if (auto field = numeric_field<float>(cells, "<f4", 6)) return *field;
  std::size_t size = 1;
  for (const std::string& cell : cells) size = std::max(size, cell.size());
  Field field{"|S" + std::to_string(size), size};
  for (const std::string& cell : cells) field.items += cell + std::string(size - cell.size(), '\0');
  return field;
}

std::string records_of(const std::vector<Field>& fields, std::size_t rows) {
  std::string bytes;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Field& field : fields) bytes += field.items.substr(row * field.size, field.size);
  }
  return bytes;
}

std::string npy(const std::string& type, bool by_column, const std::string& shape) {
  const std::string header = "{'descr': " + type +
                             ", 'fortran_order': " + (by_column ? "True" : "False") +
                             ", 'shape': (" + shape + ")}\n";
  std::string bytes("\x93NUMPY\x01\x00", 8);
  append(bytes, static_cast<std::uint16_t>(header.size()));
  return bytes + header;
}

std::string npy_records(const Cells& names, const std::vector<Field>& fields, std::size_t rows) {
  std::string type = "[";
  for (std::size_t i = 0; i < names.size(); ++i) {
    type += "('" + names[i] + "', '" + fields[i].type + "'), ";
  }
  return npy(type + "]", false, std::to_string(rows) + ",") + records_of(fields, rows);
}

// A double cannot hold a huge id, so a cell keeps only its end.
std::string npy_matrix(std::size_t width, const CellRows& rows) {
  constexpr std::size_t longest = 15;
  std::string bytes =
      npy("'<f8'", true, std::to_string(rows.size()) + ", " + std::to_string(width));
  for (std::size_t column = 0; column < width; ++column) {
    for (const Cells& row : rows) {
      std::string cell = column < row.size() ? row[column] : "";
      cell.erase(0, cell.size() - std::min(cell.size(), longest));
      append(bytes, number_in<double>(cell).value_or(std::numeric_limits<double>::quiet_NaN()));
    }
  }
  return bytes;
}

hid_t h5_type(const Field& field) {
  if (field.type == "<i8") return H5Tcopy(H5T_NATIVE_INT64);
  if (field.type == "<f4") return H5Tcopy(H5T_NATIVE_FLOAT);
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, field.size);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

void save_h5(const std::string& path, const FileFormat& format, const Cells& names,
             const std::vector<Field>& fields, hsize_t rows) {
  const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_userblock(creation, format.user_block);
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &rows, nullptr);
  const auto add = [&](const std::string& name, hid_t type, const std::string& bytes) {
    const hid_t dataset =
        H5Dcreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data());
    H5Dclose(dataset);
  };
  const std::string records = records_of(fields, rows);
  const hid_t record = H5Tcreate(H5T_COMPOUND, records.size() / rows);
  for (std::size_t i = 0, offset = 0; i < names.size(); offset += fields[i++].size) {
    const hid_t type = h5_type(fields[i]);
    H5Tinsert(record, names[i].c_str(), offset, type);
    if (format.container == Container::h5_group) add(names[i], type, fields[i].items);
    H5Tclose(type);
  }
  if (format.container == Container::h5_records) add("table", record, records);
  H5Tclose(record);
  H5Sclose(space);
  H5Fclose(file);
  H5Pclose(creation);
}

std::string text_of(const FileFormat& format, const Cells& names, CellRows rows) {
  if (format.header) rows.insert(rows.begin(), names);
  std::string text;
  for (const Cells& row : rows) {
    for (const std::string& cell : row) text += cell + format.delimiter;
    text.pop_back();
    text += format.line_end;
  }
  if (!format.utf16) return text;
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, letter == '\xFF' ? '\xD8' : '\0'};
  return wide;
}

}  // namespace

std::vector<FileFormat> file_formats() {
  return {{"comma", "t.csv"},
          {"semicolon", "t.csv", Container::text, ';', "\r\n"},
          {"tab", "t.tsv", Container::text, '\t'},
          {"pipe", "t.dat", Container::text, '|', "\r"},
          {.label = "headless", .file = "t.csv", .header = false},
          {.label = "utf16", .file = "t.csv", .utf16 = true},
          {"gzip", "t.csv.gz"},
          {"npy_records", "t.npy", Container::npy_records},
          {"npy_gzip", "t.npy.gz", Container::npy_records},
          {"npy_matrix", "t.npy", Container::npy_matrix},
          {"h5_records", "t.h5", Container::h5_records},
          {"h5_group", "t.h5", Container::h5_group},
          {.label = "h5_user_block",
           .file = "t.h5",
           .container = Container::h5_group,
           .user_block = 2048}};
}

void save_table(const Workspace& folder, const FileFormat& format, const Cells& names,
                const CellRows& rows) {
  const std::string path = folder.path(format.file);
  std::filesystem::remove(path);
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) fields.push_back(field_of(rows, i));
  std::string bytes;
  switch (format.container) {
    case Container::text:
      bytes = text_of(format, names, rows);
      break;
    case Container::npy_records:
      bytes = npy_records(names, fields, rows.size());
      break;
    case Container::npy_matrix:
      bytes = npy_matrix(names.size(), rows);
      break;
    default:
      save_h5(path, format, names, fields, rows.size());
      return;
  }
  gzFile file = gzopen(path.c_str(), path.ends_with(".gz") ? "wb" : "wbT");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
}

}  // namespace leaklab::test
