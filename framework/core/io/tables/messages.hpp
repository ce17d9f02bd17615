// The pieces that the reader's errors and warnings share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::tables {

using host::counted;
using host::need;

// A file's text in quotes: cut short, and with control characters escaped.
std::string shown(std::string_view text);

// The first few texts, each as `shown`.
std::string listed(const std::vector<std::string>& texts);

// As in ‹decimal = "comma"›, with the marks, by which a shell finds it and adds its own flag.
std::string setting(std::string_view key, std::string_view value);

// As the setting spells it. A `sep=` line may name any other, which is the file's own text.
std::string delimiter_word(char delimiter);

// How to read the text as missing.
std::string na_hint(std::string_view text);

// The warning about text that was read as Windows-1252.
std::string not_utf8();

}  // namespace leaklab::tables
