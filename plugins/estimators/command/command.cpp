// Asks a user's program for I(A;B). It gets a CSV file of numbers with the columns a1, a2, ..., b1,
// b2, ..., and prints the estimate in nats, with or without the ends of an interval. Nothing here
// can tell whether that number is right, and its time includes the program's start.
#include <leaklab/plugin.hpp>

#include <fmt/format.h>

#include <sstream>

#include "program/program.hpp"

namespace {

using namespace leaklab;

class Command : public program::Program {
 public:
  static constexpr auto name = "command";
  static constexpr auto summary = "Asks a program of yours, in any language, for the estimate";

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    if (a.rows() == 0) throw Skipped("there are no rows");
    std::vector<std::string> header;
    for (std::size_t k = 1; k <= a.columns(); ++k) header.push_back(fmt::format("a{}", k));
    for (std::size_t k = 1; k <= b.columns(); ++k) header.push_back(fmt::format("b{}", k));
    const std::string printed = run(header, side_by_side(a, b), Categories::as_codes, context);
    std::vector<double> numbers;
    std::istringstream words(printed);
    for (std::string word; words >> word;) {
      numbers.push_back(program::parse_number(word).value_or(unknown));
    }
    if ((numbers.size() != 1 && numbers.size() != 3) || !std::isfinite(numbers[0]) ||
        std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) {
      constexpr std::size_t shown = 80;
      throw std::runtime_error(
          title() + " must print VALUE or VALUE LOW HIGH, not \"" +
          printed.substr(0, std::min(shown, printed.find_last_not_of('\n') + 1)) + "\"");
    }
    if (numbers.size() == 1) return {numbers[0]};
    return {numbers[0], numbers[1], numbers[2], Interval::sampling};
  }
};

}  // namespace

LEAKLAB_ESTIMATOR(Command)
