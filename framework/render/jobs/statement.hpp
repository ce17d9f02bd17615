// The statement of a release in parts, for the terminal and for its record alike.
#pragma once

#include <leaklab/release.hpp>

#include <iosfwd>

namespace leaklab::host {

struct StatementPart {
  enum class Topic : std::uint8_t { other, leakage, exposure, utility, caveats };

  std::string title;
  Topic topic = Topic::other;
  std::vector<std::string> lines{};
};

std::string released_heading(std::size_t rows, const std::string& file, bool shuffled);

// What a file can tell by its carried columns and its order, beside its released values.
std::vector<std::string> caveats_of_file(bool carries, bool shuffled);

void print_parts(const std::vector<StatementPart>& parts, std::ostream& out);

// The first says what was released.
std::vector<StatementPart> statement_of(const Release& release);

// The columns of the file that are not the mechanism's.
std::vector<std::string> carried_by(const Release& release);

}  // namespace leaklab::host
