// One line of a JSON lines file, read by itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::tables {

struct JsonMember {
  enum class Is : std::uint8_t { null, single, list, nested };

  std::string key;
  Is is = Is::null;
  std::vector<std::string> cells{};  // the value or the list's items, with all their digits
};

// False, with no members, unless the line is one object. Numbers get the `decimal` mark.
bool parse_json_line(std::string_view line, char decimal, std::vector<JsonMember>& members);

}  // namespace leaklab::tables
