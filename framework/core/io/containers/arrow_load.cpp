#include "containers/arrow_load.hpp"

#include <cstring>
#include <utility>

#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// True if they are integers that a double holds, with no gap.
template <class Item>
bool gather(const host::ArrowCells& cells, std::vector<double>& numbers) {
  const auto item_at = [items = cells.item(0)](std::int64_t slot) {
    Item item{};
    std::memcpy(&item, items + (slot * std::int64_t{sizeof(Item)}), sizeof(Item));
    return item;
  };
  if (!cells.is_dense()) {
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      const std::int64_t slot = cells.slot(row);
      numbers[row] = slot < 0 ? unknown : static_cast<double>(item_at(slot));
    }
    return false;
  }
  const std::int64_t stride = cells.stride();
  std::int64_t slot = cells.slot(0);
  std::uint64_t bits = 0;
  for (double& number : numbers) {
    const Item item = item_at(slot);
    slot += stride;
    number = static_cast<double>(item);
    if constexpr (std::is_integral_v<Item>) {
      bits |= static_cast<std::uint64_t>(std::cmp_less(+item, 0) ? ~item : item);
    }
  }
  return std::is_integral_v<Item> && (bits >> 53) == 0;
}

template <class... Items>
bool gather_of_size(const host::ArrowCells& cells, std::vector<double>& numbers) {
  return ((sizeof(Items) == cells.type().bytes && gather<Items>(cells, numbers)) || ...);
}

}  // namespace

bool BulkLoader::add_numbers(const host::ArrowCells& cells, ColumnReader& reader,
                             std::size_t first) {
  const host::ArrowType& type = cells.type();
  if (type.type == Data::Type::float16) return false;
  if (type.type == Data::Type::float64 && cells.is_dense() && cells.stride() == 1) {
    const char* items = cells.item(cells.slot(0));
    if (reinterpret_cast<std::uintptr_t>(items) % alignof(double) == 0) {
      reader.add_numbers({reinterpret_cast<const double*>(items), cells.size()}, false, first + 1);
      return true;
    }
  }
  numbers_.resize(cells.size());
  const bool is_date = type.type == Data::Type::time;
  bool whole = false;
  if (type.type == Data::Type::uint64) {
    whole =
        gather_of_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(cells, numbers_);
  } else if (type.type == Data::Type::int64 || is_date) {
    whole = gather_of_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(cells, numbers_);
  } else {
    gather_of_size<float, double>(cells, numbers_);
  }
  if (is_date) {
    if (std::ranges::count(numbers_, -0x1p63) > 0) return false;  // may be NumPy's NaT
    for (double& ticks : numbers_) ticks /= static_cast<double>(type.ticks_a_day);
  }
  if (whole && !is_date) {
    reader.add_wholes(numbers_, first + 1);
  } else {
    reader.add_numbers(numbers_, is_date, first + 1);
  }
  return true;
}

void BulkLoader::add_texts(host::ArrowCells& cells, ColumnReader& reader, std::size_t first) {
  const auto text_at = [&](std::int64_t slot) {
    return slot < 0 ? std::string_view() : trimmed(cells.text(slot));
  };
  const bool is_boolean = cells.type().form == host::ArrowType::Form::boolean;
  const bool few =
      cells.coded() && !cells.type().is_spelled() && cells.slot_count() <= cells.size();
  if (!is_boolean && !few) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      reader.add_text(text_at(cells.slot(row)), first + row + 1);
    }
    return;
  }
  levels_.assign(is_boolean ? 3 : cells.slot_count() + 1, {});
  codes_.resize(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::int64_t slot = cells.slot(row);
    std::int64_t code = std::max<std::int64_t>(slot + 1, 0);
    if (is_boolean && slot >= 0) code = cells.text(slot).front() == 't' ? 2 : 1;
    codes_[row] = static_cast<std::uint32_t>(code);
    if (levels_[code].data() == nullptr) levels_[code] = text_at(slot);
  }
  reader.add_coded(levels_, codes_, first + 1);
}

bool BulkLoader::add(host::ArrowCells& cells, ColumnReader& reader, std::size_t first) {
  const host::ArrowType& type = cells.type();
  if (options_->keeps_cells) return false;
  if (type.type == Data::Type::text) {
    if (type.is_scaled() && options_->format.decimal) return false;
    add_texts(cells, reader, first);
    return true;
  }
  if (reader.is_categorical_by_wish() || options_->format.na.has_values()) return false;
  return add_numbers(cells, reader, first);
}

}  // namespace leaklab::tables
