// The ways in which the texts of a column can be read as quantities.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tables/column.hpp"
#include "tables/dictionary.hpp"
#include "tables/format.hpp"

namespace leaklab::tables {

enum class Notation : std::uint8_t { point, comma, day_first, month_first };

inline bool is_time(Notation notation) { return notation >= Notation::day_first; }

std::optional<double> parse_as(std::string_view text, Notation notation);

// Those that the settings leave open.
std::vector<Notation> allowed_notations(Wanted wanted, const Format& format);

// How well the best notations fit a column. Counts are of cells, and leave out missing ones.
struct Fit {
  std::vector<Notation> best;
  std::size_t read = 0;
  std::size_t unread = 0;
  std::optional<std::size_t> first_unread{};  // a code
};

Fit fit_of(const Dictionary& texts, const std::vector<Notation>& notations);

// The code of the first text to which two notations give different values.
std::optional<std::size_t> first_disagreement(const Dictionary& texts, Notation one,
                                              Notation other);

}  // namespace leaklab::tables
