// Frames: rows of named columns. Views borrow, a Frame owns, a builder writes into its owner.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/sized.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab {

enum class ColumnType : std::uint8_t { continuous, integer, categorical };

class ColumnView {
 public:
  ColumnView(const leaklab_column& raw, std::size_t rows) : raw_(raw), rows_(rows) {}

  std::string name() const { return raw_.name; }
  ColumnType type() const { return static_cast<ColumnType>(raw_.type); }
  bool categorical() const { return type() == ColumnType::categorical; }
  std::span<const double> values() const { return {raw_.values, rows_}; }
  double operator[](std::size_t row) const { return raw_.values[row]; }
  std::size_t code(std::size_t row) const { return static_cast<std::size_t>(raw_.values[row]); }
  std::size_t level_count() const { return raw_.level_count; }
  std::string level(std::size_t code) const { return raw_.levels[code]; }
  std::vector<std::string> levels() const { return {raw_.levels, raw_.levels + raw_.level_count}; }
  const leaklab_column& raw() const { return raw_; }

  // Whether it marks the gaps of another column; see LEAKLAB_ABILITY_GAPS.
  bool marks_gaps() const { return std::string_view(raw_.name).ends_with(LEAKLAB_GAP_MARK); }

 private:
  leaklab_column raw_;
  std::size_t rows_;
};

class FrameView {
 public:
  struct Iterator {
    const leaklab_column* column;
    std::size_t rows;

    ColumnView operator*() const { return {*column, rows}; }
    void operator++() { ++column; }
    bool operator==(const Iterator&) const = default;
  };

  FrameView() = default;
  explicit FrameView(const leaklab_frame& raw) : raw_(raw) {}

  std::size_t rows() const { return raw_.rows; }
  std::size_t columns() const { return raw_.column_count; }
  ColumnView operator[](std::size_t column) const { return {raw_.columns[column], raw_.rows}; }
  Iterator begin() const { return {raw_.columns, raw_.rows}; }
  Iterator end() const { return {raw_.columns + raw_.column_count, raw_.rows}; }

  std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t i = 0; i < columns(); ++i) {
      if (raw_.columns[i].name == name) return i;
    }
    return std::nullopt;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> result;
    for (const ColumnView column : *this) result.push_back(column.name());
    return result;
  }

  FrameView slice_columns(std::size_t first, std::size_t count) const {
    return FrameView({raw_.rows, count, raw_.columns + first});
  }
  FrameView head(std::size_t count) const {
    return FrameView({std::min(count, raw_.rows), raw_.column_count, raw_.columns});
  }

  const leaklab_frame* raw() const { return &raw_; }

 private:
  leaklab_frame raw_{};
};

// Each `add` returns the new column's values, all zero, to be filled in.
class FrameBuilder {
 public:
  explicit FrameBuilder(const leaklab_builder& raw) : raw_(detail::read_sized(&raw)) {}

  std::span<double> add(const std::string& name, std::size_t rows,
                        ColumnType type = ColumnType::continuous) const {
    return add_shape({name.c_str(), static_cast<std::int32_t>(type), nullptr, nullptr, 0}, rows);
  }

  std::span<double> add_categorical(const std::string& name, std::size_t rows,
                                    const std::vector<std::string>& levels) const {
    std::vector<const char*> texts;
    texts.reserve(levels.size());
    for (const auto& level : levels) texts.push_back(level.c_str());
    return add_shape({name.c_str(), LEAKLAB_CATEGORICAL, nullptr, texts.data(), texts.size()},
                     rows);
  }

  // A column with the name, type and levels of another.
  std::span<double> add_like(const ColumnView& shape, std::size_t rows) const {
    return add_shape(shape.raw(), rows);
  }

  void copy(const ColumnView& column) const {
    const auto values = column.values();
    std::copy(values.begin(), values.end(), add_like(column, values.size()).begin());
  }
  void copy(FrameView frame) const {
    for (const ColumnView column : frame) copy(column);
  }

  const leaklab_builder* raw() const { return &raw_; }

 private:
  std::span<double> add_shape(const leaklab_column& shape, std::size_t rows) const {
    double* values = detail::call_if_given(raw_.add_column, raw_.self, &shape, rows);
    if (values == nullptr) {
      throw std::runtime_error(std::string("cannot add column \"") + shape.name +
                               "\": memory is short, or its length differs from the others'");
    }
    return {values, rows};
  }

  leaklab_builder raw_;
};

// Views of a frame survive a move of it, but not a new column.
class Frame {
 public:
  Frame() = default;
  explicit Frame(FrameView original) { builder().copy(original); }

  FrameView view() const { return FrameView({rows_, raw_.size(), raw_.data()}); }
  operator FrameView() const { return view(); }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return raw_.size(); }
  ColumnView operator[](std::size_t column) const { return view()[column]; }
  FrameView::Iterator begin() const { return view().begin(); }
  FrameView::Iterator end() const { return view().end(); }

  // Valid while the frame is not moved.
  FrameBuilder builder() { return FrameBuilder({sizeof(leaklab_builder), this, &add_column}); }

  // Takes over the values. A categorical column needs `levels`.
  void add(std::string name, std::vector<double> values, ColumnType type = ColumnType::continuous,
           std::vector<std::string> levels = {}) {
    auto owned = std::make_unique<Storage>();
    owned->name = std::move(name);
    owned->values = std::move(values);
    owned->values.reserve(1);  // an empty column has an address too
    owned->levels = std::move(levels);
    for (const auto& level : owned->levels) owned->texts.push_back(level.c_str());
    const Storage& kept = *storage_.emplace_back(std::move(owned));
    borrow({{kept.name.c_str(), static_cast<std::int32_t>(type), kept.values.data(),
             kept.texts.data(), kept.texts.size()},
            kept.values.size()});
  }

  // The values of a column, to change them. Throws if the column is borrowed.
  std::span<double> own_values(std::size_t column) {
    // Columns are stored in their order, so the search ends at once unless some are borrowed.
    for (std::size_t i = std::min(column + 1, storage_.size()); i > 0; --i) {
      if (storage_[i - 1]->values.data() == raw_[column].values) return storage_[i - 1]->values;
    }
    throw std::logic_error("a borrowed column cannot be changed");
  }

  // Adds columns without copying them, so they must outlive this frame.
  void borrow(const ColumnView& column) {
    if (!raw_.empty() && column.values().size() != rows_) {
      throw std::length_error("the columns of a frame must be equally long");
    }
    rows_ = column.values().size();
    raw_.push_back(column.raw());
  }
  void borrow(FrameView frame) {
    for (const ColumnView column : frame) borrow(column);
  }

 private:
  struct Storage {
    std::string name;
    std::vector<double> values;
    std::vector<std::string> levels;
    std::vector<const char*> texts;
  };

  static double* add_column(void* self, const leaklab_column* shape, std::size_t rows) noexcept {
    try {
      auto& frame = *static_cast<Frame*>(self);
      const ColumnView column(*shape, 0);
      frame.add(column.name(), std::vector<double>(rows), column.type(), column.levels());
      return frame.storage_.back()->values.data();
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  std::size_t rows_ = 0;
  std::vector<leaklab_column> raw_;
  std::vector<std::unique_ptr<Storage>> storage_;
};

// A copy of the given rows, in that order.
inline Frame take_rows(FrameView frame, std::span<const std::size_t> rows) {
  Frame taken;
  for (const ColumnView column : frame) {
    const auto values = taken.builder().add_like(column, rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = column[rows[i]];
  }
  return taken;
}

// Consecutive rows, borrowed.
inline Frame slice_rows(FrameView frame, std::size_t first, std::size_t count) {
  Frame slice;
  for (const ColumnView column : frame) {
    leaklab_column shifted = column.raw();
    shifted.values += first;
    slice.borrow({shifted, count});
  }
  return slice;
}

// The columns of both, borrowed.
inline Frame side_by_side(FrameView left, FrameView right) {
  Frame both;
  both.borrow(left);
  both.borrow(right);
  return both;
}

// Releases `change(x)` for each number, and categorical columns as they are.
template <class Change>
void map_numeric(FrameView data, const FrameBuilder& release, Change change) {
  for (const ColumnView column : data) {
    if (column.categorical()) {
      release.copy(column);
      continue;
    }
    const auto values = release.add(column.name(), data.rows());
    for (std::size_t row = 0; row < data.rows(); ++row) values[row] = change(column[row]);
  }
}

}  // namespace leaklab
