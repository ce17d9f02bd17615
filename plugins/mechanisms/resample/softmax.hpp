// A softmax of sums of weights over sparse features. The channel and the model of each column are
// both of this form, and both are fitted from the same sums.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linear/matrix.hpp"

namespace leaklab::resample {

using linear::Matrix;

struct Entry {
  std::uint32_t feature;
  float value;
};

// Rows with `width` entries each.
struct Features {
  std::size_t width = 0;
  std::vector<Entry> entries{};

  std::size_t rows() const { return entries.size() / width; }
  std::span<const Entry> operator[](std::size_t row) const {
    return std::span(entries).subspan(row * width, width);
  }
};

// Of one row, in double precision. `weights` is [feature][output]. Gives the log of the normaliser.
double softmax(std::span<const Entry> row, std::span<const double> weights, std::span<double> out);

// The place at which a uniform number falls among probabilities.
std::size_t place_of(double uniform, std::span<const double> probabilities);

// Over all rows.
struct Sums {
  Matrix moments;  // [feature][output]: of the feature's value times the output's probability
  double log_normalisers = 0;
};

// In single precision, with the processor's widest vectors. Also writes each row's probabilities,
// if `each` is not null.
Sums softmax_sums(const Features& features, const Matrix& weights, std::size_t threads,
                  std::vector<float>* each = nullptr);

}  // namespace leaklab::resample
