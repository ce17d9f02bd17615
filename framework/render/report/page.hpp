// The fixed parts of a report, which Embed.cmake puts into the program.
#pragma once

#include <string_view>

namespace leaklab::host::page {

extern const std::string_view html;  // with a slot such as {{style}} for each other part
extern const std::string_view style;
extern const std::string_view script;
extern const std::string_view libraries;
extern const std::string_view licences;
extern const std::string_view problem;  // why the build lacks the libraries; "" if it has them

}  // namespace leaklab::host::page
