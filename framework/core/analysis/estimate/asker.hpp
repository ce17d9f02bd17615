// Estimates on a table's columns, each on the rows that have its own.
#pragma once

#include "estimate/estimate.hpp"

namespace leaklab::host {

// The columns of one estimate, with marks for their gaps.
struct Sides {
  Frame a;
  Frame b;
  Frame given;
};

// The columns of both, borrowed, with their marks behind them.
Frame together(FrameView left, FrameView right);

class Asker {
 public:
  // Reads the table. Throws BadInput.
  Asker(const EstimateRequest& request, const Bench& bench);

  // The table of one whose request has `lags`, lined up for one of them. It borrows from that one.
  Asker(const Asker& unshifted, std::int64_t lag);

  // Those that the request names; `b` may have none.
  const Sides& columns() const { return table_; }

  const std::vector<std::string>& given_names() const { return given_names_; }

  // Among many, one that cannot be answered gets a refusal; otherwise this throws.
  std::vector<Answer> ask(std::size_t count, const std::function<Sides(std::size_t)>& sides) const;

  // Of the monitor, for one estimate.
  std::size_t steps() const {
    return question_.permutations + (question_.permutations > 0 ? 2 : 1);
  }

 private:
  void read(const EstimateRequest& request);
  void shift();
  void ask(const Sides& sides, std::size_t threads, Answer& found) const;

  EstimateRequest question_;
  const Bench& bench_;
  bool counts_gaps_ = false;
  bool takes_gaps_ = false;
  dependent::Layout layout_;
  Sides table_;
  std::vector<std::string> given_names_;
};

}  // namespace leaklab::host
