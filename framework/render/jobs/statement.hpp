// The statement of a release in parts, for the terminal and for its record alike.
#pragma once

#include <leaklab/release.hpp>

namespace leaklab::host {

struct StatementPart {
  enum class Topic : std::uint8_t { other, leakage, exposure, utility, caveats };

  std::string title;
  Topic topic = Topic::other;
  std::vector<std::string> lines{};
};

// The first says what was released.
std::vector<StatementPart> statement_of(const Release& release);

// The columns of the file that are not the mechanism's.
std::vector<std::string> carried_by(const Release& release);

}  // namespace leaklab::host
