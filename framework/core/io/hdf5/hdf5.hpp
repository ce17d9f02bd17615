// The little of HDF5 that result files use. Failures throw std::runtime_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::host::hdf5 {

// A file, group or dataset, open while any copy lives.
class Node {
 public:
  // A file that exists in memory only, so that the library never meets a full disk.
  static Node create_in_memory();
  static Node open_file(const std::filesystem::path& file);
  std::string file_image() const;

  bool has(const std::string& name) const;
  std::vector<std::string> children() const;  // in the order of their making
  Node open(const std::string& name) const;
  Node add_group(const std::string& name) const;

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

std::string library_version();

}  // namespace leaklab::host::hdf5
