// Information between a label L and any columns X, from how well X predicts L on unseen rows:
//
//   I = mean[ln q(l | x) − ln q(l)],  and given C,  mean[ln q(l | x, c) − ln q(l | c)]
//
// Any q makes the first a lower bound on average (Barber and Agakov 2003). Here q blends linear
// models, a Gaussian process and boosted trees. The value adds what they are thought to have lost
// by learning from so few rows. A number stands in for a label by its bins.
//
// It reads low by any structure that the learners miss. The correction is noisy once the columns
// outnumber the rows.
#include <fmt/format.h>

#include <leaklab/plugin.hpp>

#include <algorithm>

#include "information/method.hpp"
#include "learners.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kLeastLabelled = 40;

struct Label {
  Levels classes;
  std::string binned{};  // says so, if a number was cut
};

// Gives the classes of B, after it has swapped the sides if A makes the better label.
Label label_of(Problem& problem) {
  Levels of_a = joint_levels(problem.a);
  Levels of_b = joint_levels(problem.b);
  if (is_label(of_a, problem.blocks()) && of_a.size() < of_b.size()) {
    std::swap(problem.a, problem.b);
    return {std::move(of_a)};
  }
  if (is_label(of_b, problem.blocks())) return {std::move(of_b)};
  if (!is_one_number(problem.b)) std::swap(problem.a, problem.b);
  if (!is_one_number(problem.b)) {
    throw Skipped(fmt::format(
        "classifier needs a side that is one number, or a label: at most {} different rows, with "
        "four rows for each",
        kMostClasses));
  }
  const auto count = std::min<std::size_t>(std::lround(std::cbrt(real(problem.rows()))), 16);
  Levels bins = binned(problem.b[0]->levels, count);
  if (bins.size() < 2) throw Skipped("nearly all values of the label are one");
  return {std::move(bins),
          fmt::format("\"{}\" is no label, so it was cut into bins, which caps the "
                      "value; regression takes it whole",
                      problem.b[0]->name)};
}

class Classifier : public Method {
 public:
  static constexpr auto name = "classifier";
  static constexpr auto summary = "A label against many columns, by the log loss on unseen rows";

  void declare(Parameters& parameters) { options().declare(parameters); }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (!columns::check_inputs(a, b, given, context))
      return columns::no_information(options().basic);
    const Drawn drawn = draw(a, b, given, context);
    return finish(find_given(drawn.problem(), drawn.given(), context), drawn, context);
  }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    return find_given(problem, {}, context);
  }

  static Finding find_given(Problem problem, const Columns& known, Context& context) {
    need_rows(name, problem.rows(), kLeastLabelled);
    if (std::optional<Finding> nothing = given_identifier(known)) return *nothing;
    const Label label = label_of(problem);
    problem.a.insert(problem.a.end(), known.begin(), known.end());
    Finding found = label_finding(problem.a, label.classes, *problem.folds, context);
    if (!known.empty())
      found = found.beyond(label_finding(known, label.classes, *problem.folds, context));
    if (!label.binned.empty()) found.leave_open(label.binned);
    return found;
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Classifier)
