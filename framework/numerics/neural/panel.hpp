// Rows in single precision, stored unit by unit, so that vectors run along the rows and no width
// needs padding: unit u of row r is at [u * stride + r].
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <vector>

namespace leaklab::neural {

// Kernels work on whole multiples of this many rows, whatever the vector width.
inline constexpr std::size_t kRowMultiple = 32;

constexpr std::size_t padded_rows(std::size_t rows) {
  return (rows + kRowMultiple - 1) / kRowMultiple * kRowMultiple;
}

// Borrowed rows.
struct Block {
  float* data = nullptr;
  std::size_t stride = 0;

  float* operator[](std::size_t unit) const { return data + unit * stride; }
  float& operator()(std::size_t unit, std::size_t row) const { return data[unit * stride + row]; }
  Block from_unit(std::size_t unit) const { return {data + unit * stride, stride}; }
  Block from_row(std::size_t row) const { return {data + row, stride}; }
};

// Owned rows, padded with zeros, and then with `gap` more between units.
class Panel {
 public:
  Panel() = default;
  Panel(std::size_t units, std::size_t rows, std::size_t gap = 0)
      : units_(units), rows_(rows), stride_(padded_rows(rows) + gap), values_(units * stride_) {}

  std::size_t units() const { return units_; }
  std::size_t rows() const { return rows_; }
  std::size_t stride() const { return stride_; }

  float* operator[](std::size_t unit) { return values_.data() + unit * stride_; }
  const float* operator[](std::size_t unit) const { return values_.data() + unit * stride_; }
  Block block() { return {values_.data(), stride_}; }

 private:
  std::size_t units_ = 0;
  std::size_t rows_ = 0;
  std::size_t stride_ = 0;
  std::vector<float, boost::alignment::aligned_allocator<float, 64>> values_;
};

}  // namespace leaklab::neural
