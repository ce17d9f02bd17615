// The tuned form of `exp_coin`, for one rate that is used many times: a uniform number is compared
// with exp(-rate). One word nearly always decides; if not, both are extended until they differ.
#pragma once

#include "exact/coins.hpp"

namespace leaklab::exact {

class ExpThreshold {
 public:
  explicit ExpThreshold(Dyadic rate);

  // True with probability exp(-rate), exactly.
  bool toss(Random& random) const {
    const std::uint64_t word = random.bits();
    if (word - first_undecided_ <= undecided_span_) return settle(word, random);
    return word < first_undecided_;
  }

 private:
  bool settle(std::uint64_t word, Random& random) const;

  Dyadic rate_;
  std::uint64_t first_undecided_ = 0;
  std::uint64_t undecided_span_ = 0;
};

}  // namespace leaklab::exact
