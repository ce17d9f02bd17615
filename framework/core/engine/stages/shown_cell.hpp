// What a method is shown of a cell whose table has gaps, or rows that depend on each other.
#pragma once

#include "stages/side_knowledge.hpp"
#include "stages/units.hpp"

namespace leaklab::host {

// A method that takes no gaps gets the rows that have none. One that does gets them all if the
// source counts gaps, and otherwise the rows that have the columns of its own quantity.
class ShownCell {
 public:
  // A `budget` is on the leakage of the file, which shows the gaps of the data in any case.
  enum class Purpose : std::uint8_t { leakage, utility, budget, measure };

  // Says which rows are left out, and throws Skipped if all are.
  ShownCell(const Cell& whole, Blocks blocks, const LoadedSource& source, const Object& method,
            Purpose purpose, Context& context, const SideKnowledge& side = {});

  const Cell& cell() const { return cell_; }

  // Both give the context the blocks of its rows.
  Estimate estimate(const Estimator& estimator, Quantity quantity, Context& context) const;
  void measure(const Measure& measure, Context& context) const;

  // Says in the evidence what a metric of the method is about, and for which unit of release.
  void describe(Metric& metric) const;

  // Whether a bound on these rows is one on the file: none was left out for a gap that it shows, or
  // for lack of only a part of the secret.
  bool covers_the_file() const { return covers_the_file_; }

 private:
  void leave_out_gaps(const Object& method, Purpose purpose, Context& context);

  const LoadedSource& source_;
  Cell cell_;
  Blocks blocks_;
  std::vector<Frame> frames_;
  bool covers_the_file_ = true;
  std::optional<UnitCell> units_;
  std::string known_;  // in words
};

// Where some columns of a secret are known in more rows than all are, those columns: a figure on
// the rows that have the whole secret says nothing of them. They are borrowed.
std::vector<Frame> better_known_parts(FrameView secret, const LoadedSource& source);

// Published rows as the file will have them: marks come last and say only where a cell is empty,
// and such a cell holds nothing but its column's stand-in.
Frame with_settled_gaps(FrameView published, FrameView data);

}  // namespace leaklab::host
