#include "tables/text.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>

#include "tables/limits.hpp"
#include "tables/text_input.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

std::string read_text(const std::string& path) {
  ByteInput bytes(path);
  TextInput input(bytes, std::nullopt);
  input.extend_to(max_text_bytes + 1);
  if (input.window().size() > max_text_bytes) {
    throw BadInput(fmt::format("{}: it is longer than the limit of {} MiB", input.label(),
                               max_text_bytes / mebibyte));
  }
  input.require_valid_encoding();
  std::string text = to_utf8(input.window());
  replace_all(text, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

}  // namespace leaklab::tables
