// How much the secrets within a group of rows differ from each other, and from the whole table's.
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/output.hpp>
#include <span>
#include <vector>

#include "columns/groups.hpp"

namespace leaklab::tally {

struct Diversity {
  std::size_t distinct = 0;  // the l of l-diversity (Machanavajjhala et al. 2007)
  double distance = 0;       // the t of t-closeness (Li, Li and Venkatasubramanian 2007)
};

// A gap is no secret: a row with one in any column adds nothing to `distinct`, and distances are
// between the laws of the known secrets.
class Secrets {
 public:
  explicit Secrets(FrameView secret);

  // The distance is the earth mover's: over the ranks of the distinct values if the secret is one
  // numeric column, and else the total variation. Of several columns with gaps, it is the largest
  // of the whole secret's and each column's, so that a gap in one hides nothing about another.
  Diversity within(std::span<const columns::Row> rows) const;

 private:
  // The table's law of some columns, over the rows that have no gap in them.
  class Law {
   public:
    Law(FrameView secret, bool may_be_ordered);

    bool has_gaps() const { return has_gaps_; }
    Diversity within(std::span<const columns::Row> rows) const;

   private:
    double total_variation(const std::vector<columns::Row>& sorted) const;
    double ordered_distance(const std::vector<columns::Row>& sorted) const;

    bool ordered_ = false;
    bool has_gaps_ = false;
    std::vector<bool> gaps_;  // by row
    columns::Groups values_;
    std::vector<double> shares_;      // 0 for a value with a gap
    std::vector<double> cumulative_;  // the table's distribution function
    std::vector<double> areas_;       // the sum of `cumulative_` before each value
  };

  Law whole_;
  std::vector<Law> by_column_;
};

// Rows whose releases are equal.
struct Crowd {
  std::size_t rows = 0;
  Diversity secrets;
};

std::vector<Crowd> crowds_of(FrameView secret, FrameView release);

// The fewest rows, the fewest secrets and the largest distance of at least one crowd.
Crowd worst_of(std::span<const Crowd> crowds);

// A number that was counted on the rows at hand.
Metric counted_metric(std::string name, double value);

// "k", "l" and "t".
std::vector<Metric> anonymity_metrics(const Crowd& worst);

}  // namespace leaklab::tally
