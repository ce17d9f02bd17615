// p(class | row) by boosted trees: several forests, each of which left out a fold.
#pragma once

#include <leaklab/context.hpp>

#include "learners/boosting.hpp"
#include "scale.hpp"

namespace leaklab::resample {

// The symbols of all rows, which must fit a byte each.
learners::Bins bytes_of(const std::vector<Scale>& scales, const std::vector<Field>& fields);

struct Posterior {
  std::uint32_t classes = 0;  // none if there is nothing to predict
  std::vector<learners::Forest> forests{};

  // Appends the probability of each class.
  void predict(std::size_t fold, const std::uint8_t* row, std::vector<float>& out) const;
  void check(std::size_t columns) const;

  static void fields(auto& self, auto& archive) { archive(self.classes, self.forests); }
};

// No fold is empty, and no block is split unless there is only one.
Symbols folds_of(const Blocks& blocks, std::size_t rows, Random& random);

// `unseen` gets each row's probabilities from the forest that did not learn from it. They err as
// those of new rows will, so what is fitted to them holds for new rows.
Posterior fit_posterior(const learners::Bins& rows, const columns::Groups& label,
                        const Symbols& fold_of, std::vector<float>& unseen, const Context& context);

}  // namespace leaklab::resample
