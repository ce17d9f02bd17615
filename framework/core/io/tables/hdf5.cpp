// HDF5 tables: a vector, a matrix, a vector of records, or a group of equally long vectors.
#include "hdf5/hdf5.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <set>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using host::hdf5::Node;
using host::hdf5::Turn;

std::optional<Node> open_to_read(const ByteInput& bytes, const Turn& turn) try {
  return bytes.path() == "-" ? std::nullopt : std::optional(Node::open_file(bytes.path(), turn));
} catch (const std::runtime_error&) {
  return std::nullopt;
}

bool is_plain_vector(const Node& dataset) try {
  return dataset.shape().size() == 1 && dataset.fields().front().member.empty();
} catch (const std::runtime_error&) {
  return false;
}

// The only dataset, or the top group if each dataset is in it or linked from it, or else nothing.
std::string only_table(const Node& file, const std::vector<std::string>& datasets) {
  const auto links = file.linked_datasets(false);
  if (datasets.size() == 1 && (links.empty() || !is_plain_vector(file.open(datasets.front())))) {
    return datasets.front();
  }
  std::set<std::filesystem::path> linked;
  for (const auto& link : links) {
    linked.insert(std::filesystem::path(link.second).lexically_normal().relative_path());
  }
  const auto at_top = [&](const std::string& name) {
    return name.find('/') == std::string::npos || linked.contains(name);
  };
  return std::ranges::all_of(datasets, at_top) ? "/" : "";
}

class Hdf5Array : public Array {
 public:
  Hdf5Array(const ByteInput& bytes, const Format& format) : bytes_(&bytes) {
    const Turn turn;
    kind = "HDF5";
    header.where = bytes.label();
    const std::optional<Node> file = open_to_read(bytes, turn);
    if (!file) refuse("it does not open as HDF5, which must be a whole file, not packed or piped");
    std::vector<std::string> all = file->datasets(true);
    const std::string name = format.dataset.value_or(only_table(*file, all));
    for (const auto& link : file->linked_datasets(true)) all.push_back(link.first);
    choices_ = fmt::format("set {} to a group of columns or to {}", setting("dataset", "NAME"),
                           bytes.guarded() ? "a dataset" : "one of " + listed(all));
    if (!format.dataset && name.empty()) refuse("it holds several tables; " + choices_);
    const Node object =
        or_refuse([&] { return file->open(name); },
                  fmt::format("there is no dataset {}; {}",
                              format.dataset ? shown(name) : bytes.quoted(name), choices_));
    or_refuse(
        [&] {
          object.is_dataset() ? add_dataset(object, name.substr(name.rfind('/') + 1))
                              : add_group(object);
        },
        "the file is damaged");
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    const Turn turn;
    std::vector<Block> blocks;
    for (const std::size_t column : columns) {
      const host::hdf5::Field& field = fields_[column];
      if (!field.has_numbers() && (!field.has_texts() || field.bytes() > max_cell_bytes)) {
        refuse(fmt::format("column {} holds neither numbers nor texts of up to {} MiB",
                           bytes_->quoted(header.names[column]), max_cell_bytes / mebibyte));
      }
      blocks.push_back(or_refuse([&] { return field.read(first, count); },
                                 "its values cannot be read: it is damaged, or packed with a "
                                 "filter that is not installed"));
    }
    return blocks;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw BadInput(header.where + ": " + reason);
  }

  // The library's own reason may quote the file, and so is not passed on.
  template <class Work>
  std::invoke_result_t<Work> or_refuse(const Work& work, std::string_view reason) const try {
    return work();
  } catch (const BadInput&) {
    throw;
  } catch (const std::runtime_error&) {
    refuse(std::string(reason));
  }

  void add_dataset(const Node& dataset, const std::string& name) {
    if (dataset.has_values_elsewhere()) {
      refuse(fmt::format("dataset {} keeps its values in other files; copy them in",
                         bytes_->quoted(name)));
    }
    const std::vector<std::size_t> shape = dataset.shape();
    for (host::hdf5::Field& field : dataset.fields()) {
      const bool is_matrix = shape.size() == 2 && field.member.empty();
      if (shape.size() != 1 && !is_matrix) {
        refuse(fmt::format("dataset {} is not a vector, a matrix or a vector of records",
                           bytes_->quoted(name)));
      }
      rows = shape[0];
      for (; field.column < (is_matrix ? shape[1] : 1); ++field.column) {
        header.add(is_matrix ? "" : tidy(field.member.empty() ? name : field.member));
        row_bytes += std::max(field.bytes(), sizeof(double));
        fields_.push_back(field);
      }
    }
  }

  void add_group(const Node& group) {
    for (const std::string& name : group.datasets(false)) {
      const Node dataset = group.open(name);
      const std::vector<std::size_t> shape = dataset.shape();
      if (shape.empty()) continue;  // a single value, such as a setting
      if (shape.size() != 1 || (!fields_.empty() && shape[0] != rows)) {
        refuse("the datasets of the group are not equally long vectors; " + choices_);
      }
      add_dataset(dataset, name);
    }
    // A link that does not fit is a short cut to another table.
    for (const auto& [name, path] : group.linked_datasets(false)) {
      const Node dataset = group.open(name);
      const bool fits = is_plain_vector(dataset) && !dataset.has_values_elsewhere() &&
                        (fields_.empty() || dataset.shape()[0] == rows);
      if (fits) add_dataset(dataset, name);
    }
    if (fields_.empty()) refuse("the group holds no columns; " + choices_);
  }

  const ByteInput* bytes_;
  std::string choices_;
  std::vector<host::hdf5::Field> fields_;  // they keep the file open
};

}  // namespace

std::unique_ptr<Array> open_hdf5(const ByteInput& bytes, const Format& format) {
  return std::make_unique<Hdf5Array>(bytes, format);
}

bool opens_as_hdf5(const ByteInput& bytes) { return open_to_read(bytes, Turn()).has_value(); }

}  // namespace leaklab::tables
