// What an analyst who models a target on the release would find, beside one who has real rows.
#pragma once

#include <leaklab/context.hpp>

#include "fidelity/matched.hpp"

namespace leaklab::fidelity {

// Rows with a gap in the target are left out of every part.
class TargetModel {
 public:
  // Borrows the columns. Numbers are scaled, and categories ranked, as they are in `all_real`.
  TargetModel(std::vector<const Matched*> inputs, const Matched& target, const Part& all_real);

  // Of least squares on standardised inputs, with a little ridge. A class is modelled by its
  // indicator: the commonest one's. Empty if the rows are too few.
  std::vector<double> coefficients(const Part& part) const;

  // Of boosted trees that learn from one part, on the other: `auc` for two classes, `accuracy` for
  // more, and `r2` for a number. It has no name if the rows are too few.
  Metric score(const Part& learnt, const Part& scored, const Context& context) const;

 private:
  // A number, or the indicator of one bin.
  struct Term {
    const Matched* column;
    std::optional<columns::Row> bin;
    double centre;
    double scale;

    double at(Which side, std::size_t row) const;
  };

  static Term term_of_number(const Matched& column, const Part& all_real);
  void add_terms(const Matched& column, const Part& all_real);
  std::vector<std::size_t> labelled(const Part& part) const;

  std::vector<const Matched*> inputs_;
  const Matched& target_;
  std::vector<Term> terms_;
  Term outcome_;
  std::vector<double> class_of_bin_;  // empty for a number
  std::size_t classes_ = 0;
};

}  // namespace leaklab::fidelity
