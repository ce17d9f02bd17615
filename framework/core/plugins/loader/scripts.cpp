#include "loader/scripts.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

// The identifier that the text starts with, dots included.
std::string_view dotted_name(std::string_view text) {
  const auto end = std::ranges::find_if_not(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  });
  return text.substr(0, end - text.begin());
}

// The value of name="..." among a decorator's arguments, if it is there.
std::string given_name(std::string arguments) {
  std::erase_if(arguments, [](unsigned char letter) { return std::isspace(letter) != 0; });
  std::ranges::replace(arguments, '\'', '"');
  for (const std::string_view key : {"(name=\"", ",name=\""}) {
    const std::size_t at = arguments.find(key);
    if (at != arguments.npos) return std::string(dotted_name(arguments.substr(at + key.size())));
  }
  return "";
}

}  // namespace

std::string source_hash(const std::filesystem::path& file) {
  try {
    return digest_file(file);
  } catch (const BadInput&) {
    return std::string(unknown_hash);
  }
}

std::vector<Script> scripts_in(const std::filesystem::path& file) {
  std::vector<Script> scripts;
  std::vector<std::pair<Kind, std::string>> decorators;  // above the next definition
  bool imports_leaklab = false;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    imports_leaklab = imports_leaklab || line.find("leaklab") != line.npos;
    if (line.starts_with('@') && imports_leaklab) {
      const std::string_view name = dotted_name(std::string_view(line).substr(1));
      if (const auto kind = kind_named(name.substr(name.rfind('.') + 1))) {
        decorators.emplace_back(*kind, "");
      }
    }
    if (decorators.empty()) continue;
    if (!line.starts_with("def ") && !line.starts_with("class ")) {
      decorators.back().second += line;
      continue;
    }
    const std::string own = plugin_name_of(dotted_name(line.substr(line.find(' ') + 1)));
    for (const auto& [kind, arguments] : std::exchange(decorators, {})) {
      const std::string given = given_name(arguments);
      scripts.push_back({kind, given.empty() ? own : given, file});
    }
  }
  const std::string stem = file.stem().string();
  const std::size_t dash = stem.find('-');
  const auto kind = dash == stem.npos ? std::nullopt : kind_named(stem.substr(0, dash));
  if (kind && scripts.empty()) scripts.push_back({*kind, stem.substr(dash + 1), file});
  return scripts;
}

}  // namespace leaklab::host
