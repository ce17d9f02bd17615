// The little of HDF5 that result files and tables use. Failures throw std::runtime_error.
#pragma once

#include <leaklab/data.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::host::hdf5 {

// While it lives, no other thread of ours is in the library, which need not be thread-safe, and the
// library prints no errors. Then the caller's own printer is back. Turns may nest.
class Turn {
 public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { restore_printer_(); }

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  std::function<void()> restore_printer_;
};

struct Field;

// A file, group or dataset, open while any copy lives. Call its functions only during a Turn.
class Node {
 public:
  // A file that exists in memory only, so that the library never meets a full disk.
  static Node create_in_memory(const Turn& turn);
  static Node open_file(const std::filesystem::path& file, const Turn& turn);
  std::string file_image() const;

  bool has(const std::string& name) const;
  std::vector<std::string> children() const;                // in the order of their making
  std::vector<std::string> datasets(bool recursive) const;  // by name; none that is only linked
  // The soft links that lead to a dataset of this file, each with the path that it holds.
  std::map<std::string, std::string> linked_datasets(bool recursive) const;
  Node open(const std::string& name) const;  // follows no link to another file
  Node add_group(const std::string& name) const;

  bool is_dataset() const;
  bool has_values_elsewhere() const;
  std::vector<std::size_t> shape() const;
  std::vector<Field> fields() const;  // a record's members, or else one with no name

  Node write(const std::string& name, std::span<const double> values, std::size_t width = 1) const;
  void write(const std::string& name, std::span<const std::int64_t> values) const;
  void write(const std::string& name, std::span<const std::string_view> values) const;
  void write_text(const std::string& name, const std::string& text) const;
  std::vector<double> reals(const std::string& name) const;
  std::vector<std::int64_t> integers(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;

  bool has_attribute(const std::string& name) const;
  void set_attribute(const std::string& name, std::int64_t number) const;
  void set_attribute(const std::string& name, const std::string& text) const;
  std::int64_t integer_attribute(const std::string& name) const;
  std::string text_attribute(const std::string& name) const;

  // Takes over an identifier of the library; a negative one throws.
  explicit Node(std::int64_t id);
  std::int64_t id() const { return *id_; }

 private:
  std::shared_ptr<const std::int64_t> id_;
};

// The values of a dataset, or one member of its records, or one column of its matrix.
struct Field {
  Node dataset;
  Node type;
  std::string member{};
  std::size_t column = 0;

  std::size_t bytes() const;  // of a value
  bool has_numbers() const;
  bool has_texts() const;  // strings, or an enumeration, which is how h5py stores booleans
  Data::Column read(std::size_t first, std::size_t count) const;
};

std::string library_version();

}  // namespace leaklab::host::hdf5
