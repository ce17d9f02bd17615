#include "risk/ranges.hpp"

#include <charconv>
#include <cmath>

namespace leaklab::risk {
namespace {

std::string_view stripped(std::string_view text, std::string_view before, std::string_view after) {
  text.remove_prefix(std::min(text.find_first_not_of(before), text.size()));
  return text.substr(0, text.find_last_not_of(after) + 1);
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> middle_of(std::string_view label, const NumberReader& number) {
  label = stripped(label, "' ", " ");  // a spreadsheet's guard against formulas
  const std::string_view inner = stripped(label, "[( ", "]) ");
  // In (20,30) the comma is no decimal mark.
  if (inner == label || inner.find(',') == std::string_view::npos) {
    if (const auto value = number(label)) return value;
  }
  for (const std::string_view link : {" to ", "..", "–", ";", ",", "-"}) {
    for (std::size_t at = inner.find(link, 1); at != std::string_view::npos;
         at = inner.find(link, at + 1)) {
      const auto low = number(stripped(inner.substr(0, at), " ", " "));
      const auto high = number(stripped(inner.substr(at + link.size()), " ", " "));
      if (low && high && *low <= *high) return (*low / 2) + (*high / 2);
    }
  }
  for (const std::string_view sign : {"≤", "≥"}) {
    if (label.starts_with(sign)) label.remove_prefix(sign.size());
  }
  return number(stripped(label, "<>= ", "+ "));
}

}  // namespace leaklab::risk
