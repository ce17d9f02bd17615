// Values as bytes, for the journal, for saved fits and between processes. Numbers are little-endian
// and eight bytes long; text and lists start with their length.
#pragma once

#include <string_view>
#include <unordered_map>

#include "results/results.hpp"

namespace leaklab::host {

class Encoder {
 public:
  void count(std::uint64_t number);
  void real(double number);
  void text(std::string_view bytes);
  void texts(const std::vector<std::string>& list);
  void figure(const Estimate& figure);
  void row(const Row& row);
  void cell(const CellResult& cell);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Lets equal setups share memory.
using SetupPool = std::unordered_map<std::string, std::shared_ptr<const Setup>>;

// Throws BadInput where the bytes end early.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t count();
  double real();
  std::string text();
  std::vector<std::string> texts();
  Estimate figure();
  Row row();
  CellResult cell(SetupPool& pool);  // of either version

 private:
  std::string_view take(std::size_t length);
  Row row_without_evidence();

  std::string_view rest_;
};

}  // namespace leaklab::host
