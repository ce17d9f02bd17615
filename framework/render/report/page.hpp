// The fixed parts of a report, which Embed.cmake puts into the program.
#pragma once

#include <leaklab/compare.hpp>

#include <string_view>

namespace leaklab::host::page {

extern const std::string_view html;  // with a slot such as {{style}} for each other part
extern const std::string_view style;
extern const std::string_view script;
extern const std::string_view findings_script;  // in its place, on the page of a single job
extern const std::string_view figure_script;    // draws the plots of either without a browser
extern const std::string_view stand_ins;        // for what the libraries expect of one
extern const std::string_view libraries;
extern const std::string_view licences;
extern const std::string_view problem;  // why the build lacks the libraries; "" if it has them

// The JSON that the script reads, and a whole page with such data and the script that shows them.
std::string data_of(const Comparison& comparison);
std::string holding(std::string data, std::string_view program);

}  // namespace leaklab::host::page
