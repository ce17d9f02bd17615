// One HTML page with no script, whose parts each say who may see them. All text is escaped here.
#pragma once

#include <leaklab/compare.hpp>
#include <leaklab/record.hpp>

namespace leaklab::host {

enum class Audience : std::uint8_t {
  anyone,  // tells nothing of the real rows beyond what the release does
  board,   // computed from the real rows
  owner    // points at single people
};

std::string html_text(std::string_view text);

class ReviewPage {
 public:
  ReviewPage(const std::string& title, const ReviewRecord& record);

  void part(const std::string& title, Audience audience);
  void lead(const std::string& sentence);
  void list(const std::vector<std::string>& items);
  void facts(const Fields& fields);
  void table(const Table& table);
  void folded_table(const Table& table);  // under its title, until it is opened
  void plot(const std::string& svg, const std::string& caption);  // nothing if `svg` is empty

  // Opens a part with the date, the released file and its hash, and then those facts.
  void what_was_released(Fields more);

  // Adds the other files and the warnings, and gives the whole page.
  std::string finish(const Messages& warnings);

 private:
  const ReviewRecord& record_;
  std::string html_;
};

}  // namespace leaklab::host
