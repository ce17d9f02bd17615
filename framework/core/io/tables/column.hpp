// A column on its way from a file to a frame.
#pragma once

#include <leaklab/frame.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace leaklab::tables {

enum class Wanted : std::uint8_t { detect, continuous, integer, categorical, time };

// What a missing cell is called when it is kept as a category.
inline constexpr const char* missing_level = "?";

struct Column {
  std::string name;
  ColumnType type = ColumnType::continuous;
  bool is_time = false;
  std::vector<double> values;       // NaN where missing
  std::vector<std::string> levels;  // sorted
};

}  // namespace leaklab::tables
