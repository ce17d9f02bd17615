#include "text/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace leaklab::host {

std::optional<double> as_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  return whole_text && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string exact_text(double number) {
  return std::isnan(number) ? "" : fmt::format("{}", number);
}

std::string short_text(double number) {
  if (std::isnan(number)) return "";
  const double size = std::abs(number);
  if (size < 1e-12) return "0.0000";
  if (size < 5e-5) return fmt::format("{:.0e}", number);
  return size < 100 ? fmt::format("{:.4f}", number) : fmt::format("{:.6g}", number);
}

std::string seconds_text(double seconds) {
  return std::isnan(seconds) ? "" : fmt::format("{:.3f}", seconds);
}

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos &&
                       std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
                       !as_number(text);
  std::string cell = formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  // Some spreadsheets split at semicolons and tabs too.
  return cell.find_first_of(",\"\r\n;\t") == std::string::npos ? cell : '"' + cell + '"';
}

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double number) {
  if (std::isnan(number)) return "null";
  return std::isinf(number) ? json_text(exact_text(number)) : exact_text(number);
}

std::string terminal_text(std::string_view text) {
  std::string shown(text);
  for (char& letter : shown) {
    if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) letter = ' ';
  }
  return shown;
}

}  // namespace leaklab::host
