// A model of the table given the cell: each column is drawn given the cell, the kept columns and
// those drawn before it. It holds weights for pairs of symbols, and no row.
#pragma once

#include "channel.hpp"
#include "logit.hpp"
#include "values.hpp"

namespace leaklab::resample {

struct Step {
  std::uint32_t column = 0;
  std::vector<std::uint32_t> parents{};  // columns, after the cell
  Values values{};
  std::vector<double> weights{};  // see fit_logit

  static void fields(auto& self, auto& archive) {
    archive(self.column, self.parents, self.values, self.weights);
  }
};

struct Generator {
  std::vector<Step> steps{};

  // `kept` has the kept columns in their order. Gives all columns, and then their marks.
  Frame draw(const std::vector<std::string>& names, const Channel& channel, const Symbols& cells,
             const std::vector<Field>& kept, Context& context) const;
  void check(const Channel& channel) const;

  static void fields(auto& self, auto& archive) { archive(self.steps); }
};

Generator fit_generator(const std::vector<Field>& fields, const Channel& channel,
                        const Symbols& cells, std::size_t min_count, const Blur& blur,
                        const Context& context);

}  // namespace leaklab::resample
