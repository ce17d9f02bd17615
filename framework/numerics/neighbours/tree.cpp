#include "neighbours/tree.hpp"

#include <limits>
#include <new>
#include <numeric>
#include <utility>

#include "tally/means.hpp"

namespace leaklab::neighbours {
namespace {

using columns::Values;
using columns::Views;

std::vector<double> spaced_sample(Values values, std::span<const Row> rows) {
  const std::size_t size = std::min(rows.size(), block_size);
  std::vector<double> sample(size);
  for (std::size_t i = 0; i < size; ++i) sample[i] = values[rows[i * rows.size() / size]];
  return sample;
}

// The axis with the greatest mean absolute deviation, which an outlier sways less than the range.
std::size_t widest_axis(const Views& axes, std::span<const Row> rows) {
  std::vector<double> spreads;
  for (const Values values : axes) {
    const std::vector<double> sample = spaced_sample(values, rows);
    const double mean = tally::mean(sample);
    double spread = 0;
    for (const double value : sample) spread += std::abs(value - mean);
    spreads.push_back(spread);
  }
  return static_cast<std::size_t>(std::ranges::max_element(spreads) - spreads.begin());
}

// Moves the `count` rows with the least values to the front, and gives the next value.
double partition_rows(Values values, std::span<Row> rows, std::size_t count) {
  std::vector<std::pair<double, Row>> keyed(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) keyed[i] = {values[rows[i]], rows[i]};
  std::nth_element(keyed.begin(), keyed.begin() + static_cast<std::ptrdiff_t>(count), keyed.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = keyed[i].second;
  return keyed[count].first;
}

}  // namespace

Tree::Tree(const Views& axes)
    : dimensions_(axes.size()), rows_(axes.front().size()), points_(rows_.size() * dimensions_) {
  std::iota(rows_.begin(), rows_.end(), Row{0});
  split(axes, 0, size());
  for (std::size_t position = 0; position < size(); ++position) {
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      points_[position * dimensions_ + axis] = axes[axis][rows_[position]];
    }
  }
  fit_boxes();
  round_to_single(axes);
}

// Cuts between whole blocks, so that only the last leaf can have empty places.
void Tree::split(const Views& axes, std::size_t first, std::size_t last) {
  const std::size_t index = nodes_.size();
  nodes_.push_back({first, last});
  if (last - first <= block_size) return;
  const auto rows = std::span(rows_).subspan(first, last - first);
  const std::size_t half = (rows.size() + block_size - 1) / block_size / 2 * block_size;
  nodes_[index].axis = widest_axis(axes, rows);
  nodes_[index].split = partition_rows(axes[nodes_[index].axis], rows, half);
  split(axes, first, first + half);
  nodes_[index].second_child = nodes_.size();
  split(axes, first + half, last);
}

void Tree::fit_boxes() {
  boxes_.resize(2 * nodes_.size() * dimensions_);
  for (std::size_t index = nodes_.size(); index-- > 0;) {
    const Node& parent = nodes_[index];
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      const auto side = [&](std::size_t of) { return &boxes_[2 * (of * dimensions_ + axis)]; };
      double low = std::numeric_limits<double>::infinity();
      double high = -low;
      if (parent.second_child != 0) {
        low = std::min(side(index + 1)[0], side(parent.second_child)[0]);
        high = std::max(side(index + 1)[1], side(parent.second_child)[1]);
      } else {
        for (std::size_t position = parent.first; position < parent.last; ++position) {
          low = std::min(low, point(position)[axis]);
          high = std::max(high, point(position)[axis]);
        }
      }
      side(index)[0] = low;
      side(index)[1] = high;
    }
  }
}

void Tree::round_to_single(const Views& axes) {
  const std::size_t floats = leaves() * block_size * dimensions_;
  blocks_.reset(static_cast<float*>(std::aligned_alloc(64, floats * sizeof(float))));
  if (!blocks_) throw std::bad_alloc();
  std::fill_n(blocks_.get(), floats, 0.0F);
  rough_boxes_.resize(boxes_.size());
  magnitudes_.resize(size());
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    // Single precision is finest near zero, so put the bulk of the points there.
    std::vector<double> sample = spaced_sample(axes[axis], rows_);
    std::ranges::sort(sample);
    const double centre = sample[sample.size() / 2];
    for (std::size_t position = 0; position < size(); ++position) {
      const auto rough = static_cast<float>(point(position)[axis] - centre);
      const std::size_t place = position % block_size;
      blocks_.get()[(position - place) * dimensions_ + axis * block_size + place] = rough;
      magnitudes_[position] = std::max(magnitudes_[position], std::abs(rough));
    }
    for (std::size_t side = 2 * axis; side < boxes_.size(); side += 2 * dimensions_) {
      rough_boxes_[side] = static_cast<float>(boxes_[side] - centre);
      rough_boxes_[side + 1] = static_cast<float>(boxes_[side + 1] - centre);
    }
  }
}

Tree::Extent Tree::extent(std::size_t position, std::size_t index) const {
  Extent result;
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    const double under = boxes_[2 * (index * dimensions_ + axis)] - point(position)[axis];
    const double over = point(position)[axis] - boxes_[2 * (index * dimensions_ + axis) + 1];
    result.nearest = std::max({result.nearest, under, over});
    result.farthest = std::max({result.farthest, -under, -over});
  }
  return result;
}

}  // namespace leaklab::neighbours
