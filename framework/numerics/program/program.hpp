// Runs a user's program on a CSV file. docs/writing-plugins.md has the protocol.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/parameters.hpp>

namespace leaklab::program {

// The base of a plugin that wraps such a program.
class Program {
 public:
  void declare(Parameters& parameters);

  // Throws BadInput if no program is named.
  void start(Context& context) const;

 protected:
  enum class Categories : std::uint8_t { as_labels, as_codes };

  // What the program prints for a file that holds `table` under this header.
  std::string run(const std::vector<std::string>& header, FrameView table, Categories categories,
                  Context& context) const;

  std::string title() const { return "\"" + arguments_.front() + "\""; }

 private:
  std::vector<std::string> arguments_;
};

std::optional<double> parse_number(std::string_view text);

}  // namespace leaklab::program
