#include "text/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <ctime>

namespace leaklab::host {

std::optional<double> as_number(std::string_view text) {
  double number = 0;
  return parses(text, number) && std::isfinite(number) ? std::optional(number) : std::nullopt;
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

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done > 0) text = result.append(text, done);
}

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos &&
                       std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
                       !as_number(text);
  return formula ? csv_quoted("'" + std::string(text)) : csv_quoted(text);
}

std::string csv_quoted(std::string_view text) {
  std::string cell;
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  // Some spreadsheets split at semicolons and tabs too.
  return cell.find_first_of(",\"\r\n;\t") == std::string::npos ? cell : '"' + cell + '"';
}

std::string terminal_text(std::string_view text) {
  std::string shown(text);
  for (char& letter : shown) {
    if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) letter = ' ';
  }
  return shown;
}

}  // namespace leaklab::host
