// Asks a user's program for I(A;B). It gets a CSV file of numbers with the columns a1, a2, ..., b1,
// b2, ..., and prints the estimate in nats, with or without the ends of an interval. Nothing here
// can tell whether that number is right, and its time includes the program's start.
#include <leaklab/plugin.hpp>

#include <sstream>

#include "program/program.hpp"

namespace {

using namespace leaklab;

std::string csv_of(FrameView both, std::size_t a_columns) {
  std::string csv;
  const auto ending = [&](std::size_t k) { return k + 1 == both.columns() ? '\n' : ','; };
  for (std::size_t k = 0; k < both.columns(); ++k) {
    csv += k < a_columns ? 'a' : 'b';
    csv += std::to_string(k < a_columns ? k + 1 : k + 1 - a_columns) + ending(k);
  }
  for (std::size_t row = 0; row < both.rows(); ++row) {
    for (std::size_t k = 0; k < both.columns(); ++k) {
      csv += program::number_text(both[k][row]) + ending(k);
    }
  }
  return csv;
}

class Command {
 public:
  static constexpr auto name = "command";
  static constexpr auto summary = "Asks a program of yours, in any language, for the estimate";

  void declare(Parameters& parameters) { program_.declare(parameters); }
  void start(Context& /*context*/) const { program_.check(); }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    if (a.rows() == 0) throw Skipped("there are no rows");
    const Frame both = side_by_side(a, b);
    const std::string printed = program_.run(csv_of(both, a.columns()), both, context);
    std::vector<double> numbers;
    std::istringstream words(printed);
    for (std::string word; words >> word;) {
      numbers.push_back(program::parse_number(word).value_or(unknown));
    }
    if ((numbers.size() != 1 && numbers.size() != 3) || !std::isfinite(numbers[0]) ||
        std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) {
      constexpr std::size_t shown = 80;
      throw std::runtime_error(
          program_.title() + " must print VALUE or VALUE LOW HIGH, not \"" +
          printed.substr(0, std::min(shown, printed.find_last_not_of('\n') + 1)) + "\"");
    }
    if (numbers.size() == 1) return {numbers[0]};
    return {numbers[0], numbers[1], numbers[2], Interval::sampling};
  }

 private:
  program::Program program_;
};

}  // namespace

LEAKLAB_ESTIMATOR(Command)
