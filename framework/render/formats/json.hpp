// JSON as all results spell it.
#pragma once

#include <nlohmann/json.hpp>

#include <set>
#include <string>

namespace leaklab::host {

using Json = nlohmann::ordered_json;

// null for unknown; infinity, which JSON lacks, becomes the text "inf" or "-inf".
Json json_number(double number);

// null for "".
Json json_name(std::string_view name);

// With no spaces, and with any bytes that are not UTF-8 replaced.
std::string json_text(const Json& json, int indent = -1);

// On one line, with a space after each colon and comma. Texts under the keys `decimals` are written
// as numbers, so that they keep digits which a double would lose.
std::string json_line(const Json& json, const std::set<std::string>& decimals = {});

}  // namespace leaklab::host
