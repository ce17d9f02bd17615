// What `auto` and its candidates share as plugins: their parameters, the way from frames to a
// problem and back, and the way in which one asks another for its finding.
#pragma once

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>
#include <optional>

#include "columns/inputs.hpp"
#include "information/finding.hpp"

namespace leaklab::information {

inline constexpr std::size_t kLeastRows = 10;

struct Options {
  columns::Options basic;
  bool pointwise = false;
  std::size_t max_rows = 100'000;

  void declare(Parameters& parameters, const std::string& rows_remark = "");
};

// The rows in a random order that keeps blocks together, thinned to at most `most` with a note.
Rows drawn_rows(std::size_t rows, const Blocks& blocks, std::size_t most, Context& context);

// The columns of a question on some of its rows, which are in the order of drawn_rows().
class Drawn {
 public:
  // Throws Skipped if a side is constant there, or no rows can be held out.
  Drawn(FrameView a, FrameView b, FrameView given, Rows rows, const Options& options,
        const Context& context);

  [[nodiscard]] Problem problem() const { return {columns_of(a_), columns_of(b_), &folds_}; }
  [[nodiscard]] Columns given() const { return columns_of(given_); }

  // Warns, and with `pointwise` reports the finding whole.
  [[nodiscard]] Estimate report(const Finding& finding, const Options& options,
                                const Context& context) const;

 private:
  Rows rows_;
  std::vector<Variable> a_;
  std::vector<Variable> b_;
  std::vector<Variable> given_;
  Folds folds_;
};

// The base of a plugin that works on a problem.
class Method {
 public:
  virtual ~Method() = default;

  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  Estimate estimate(FrameView a, FrameView b, Context& context) const;

 protected:
  // Throws Skipped if the problem does not suit it.
  virtual Finding find(const Problem& problem, Context& context) const = 0;

  Drawn draw(FrameView a, FrameView b, FrameView given, Context& context) const;
  [[nodiscard]] Estimate finish(const Finding& finding, const Drawn& drawn,
                                const Context& context) const;

  Options& options() { return options_; }
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  Options options_;
};

// Throws Skipped, with a message that starts with the method's name.
void need_rows(std::string_view method, std::size_t rows, std::size_t least);

struct Question {
  FrameView a;
  FrameView b;
  Blocks blocks;
  std::uint64_t seed = 0;
};

// The finding of another estimator, on all rows. None if it is not installed, which is noted, or
// if it does not suit them.
std::optional<Finding> consult(const std::string& name, Settings settings, const Question& question,
                               Context& context);

// The candidates of `auto` that take the columns as they are: all but `latent`.
std::vector<std::string> narrow_candidates();

// That of `auto` with these candidates. A row that it leaves out gets the mean term.
std::optional<Finding> consult_auto(const std::vector<std::string>& candidates, FrameView a,
                                    FrameView b, const Blocks& blocks, Context& context);

}  // namespace leaklab::information
