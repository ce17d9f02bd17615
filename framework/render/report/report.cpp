#include <leaklab/error.hpp>

#include <map>

#include "formats/json.hpp"
#include "report/data.hpp"
#include "report/page.hpp"

namespace leaklab {
namespace {

using namespace host;

// Within a script element only "<" can begin markup, and JSON has one only inside strings.
std::string for_script_element(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

// In one pass, so that what fills a slot is never searched for slots.
std::string filled(std::string_view html,
                   const std::map<std::string_view, std::string_view>& slots) {
  std::string text;
  for (std::size_t open = html.find("{{"); open != std::string_view::npos; open = html.find("{{")) {
    const std::size_t close = html.find("}}", open);
    text.append(html.substr(0, open)).append(slots.at(html.substr(open + 2, close - open - 2)));
    html.remove_prefix(close + 2);
  }
  return text.append(html);
}

}  // namespace

void require_plotting() {
  if (page::problem.empty()) return;
  throw BadInput(
      "this leaklab was built without its plotting libraries: " + std::string(page::problem) +
      ". Install npm (it comes with Node.js), delete plotting/page.cpp in the build "
      "folder (build/release), and build again. docs/comparing.md has a way without a "
      "network; `compare` and `export` work as they are");
}

std::string report_page(const Comparison& comparison) {
  require_plotting();
  const std::string results = for_script_element(report_data(comparison));
  const std::string licences = for_script_element(json_text(page::licences));
  return filled(page::html, {{"style", page::style},
                             {"results", results},
                             {"licences", licences},
                             {"libraries", page::libraries},
                             {"script", page::script}});
}

}  // namespace leaklab
