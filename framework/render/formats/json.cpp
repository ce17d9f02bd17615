#include "formats/json.hpp"

#include <cmath>
#include <sstream>

#include "text/text.hpp"

namespace leaklab::host {

Json json_number(double number) {
  if (std::isinf(number)) return exact_text(number);
  const bool whole = number == std::trunc(number) && std::abs(number) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json json_name(std::string_view name) { return name.empty() ? Json() : Json(name); }

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_line(const Json& json, const std::set<std::string>& decimals) {
  std::istringstream members(json_text(json, 0));  // one a line, since text holds no line break
  std::string line;
  for (std::string member; std::getline(members, member);) {
    for (const std::string& key : decimals) {
      if (!member.starts_with('"' + key + "\": \"")) continue;
      member.erase(member.rfind('"'), 1);
      member.erase(member.rfind('"'), 1);
    }
    line += member + (member.ends_with(',') ? " " : "");
  }
  return line;
}

}  // namespace leaklab::host
