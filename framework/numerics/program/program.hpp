// Runs a user's program on a CSV file. docs/writing-plugins.md has the protocol.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/parameters.hpp>

namespace leaklab::program {

class Program {
 public:
  void declare(Parameters& parameters);

  // Throws BadInput if no program is named.
  void check() const;

  // What the program prints for a file with this text. `table` gives the types of its columns.
  std::string run(const std::string& csv, FrameView table, Context& context) const;

  std::string title() const { return "\"" + arguments_.front() + "\""; }

 private:
  std::vector<std::string> arguments_;
};

// The shortest text that reads back as the same number; a whole number has no exponent.
std::string number_text(double number);

std::optional<double> parse_number(std::string_view text);

}  // namespace leaklab::program
