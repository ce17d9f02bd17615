// Coins whose probabilities are exact, from random bits and integer arithmetic alone
// (Canonne, Kamath and Steinke 2020, "The Discrete Gaussian for Differential Privacy").
#pragma once

#include <leaklab/random.hpp>

namespace leaklab::exact {

// The positive number fraction · 2^(exponent - 64). Every double is one, without rounding.
struct Dyadic {
  std::uint64_t fraction = 0;
  int exponent = 0;

  static Dyadic of(double positive) {
    int exponent = 0;
    const double mantissa = std::frexp(positive, &exponent);
    return {static_cast<std::uint64_t>(mantissa * 0x1p64), exponent};
  }

  Dyadic times_two_to(int power) const { return {fraction, exponent + power}; }
};

// Uniform below 2^count, for a count from 1 to 64.
inline std::uint64_t random_bits(int count, Random& random) {
  return random.bits() >> (64 - count);
}

// True with probability 2^-count.
inline bool all_bits_zero(int count, Random& random) {
  for (; count > 0; count -= 64) {
    if (random_bits(std::min(count, 64), random) != 0) return false;
  }
  return true;
}

// True with probability fraction / (2^64 · divisor).
inline bool coin(std::uint64_t fraction, std::uint64_t divisor, Random& random) {
  std::uint64_t scaled = 0;
  const bool overflow = __builtin_mul_overflow(random.bits(), divisor, &scaled);
  if (overflow || scaled >= fraction) return false;
  // The word alone decides, unless it straddles the threshold.
  return fraction - scaled >= divisor || random.below(divisor) < fraction - scaled;
}

// True with probability exp(-rate · p), where rate < 1 and `factor()` is true with probability p:
// the first k at which a coin of rate · p / k fails is odd just that often.
template <class Factor>
bool exp_coin(Dyadic rate, Random& random, const Factor& factor) {
  std::uint64_t k = 1;
  while (coin(rate.fraction, k, random) && all_bits_zero(-rate.exponent, random) && factor()) ++k;
  return k % 2 == 1;
}

// True with probability exp(-rate), however large the rate.
inline bool exp_coin(Dyadic rate, Random& random) {
  if (rate.exponent <= 0) return exp_coin(rate, random, [] { return true; });
  const Dyadic half = rate.times_two_to(-1);
  return exp_coin(half, random) ? exp_coin(half, random) : false;
}

// True with probability exp(-rate · count).
inline bool exp_coin_times(Dyadic rate, std::uint64_t count, Random& random) {
  while (count != 0) {
    const int bit = 63 - std::countl_zero(count);
    if (!exp_coin(rate.times_two_to(bit), random)) return false;
    count -= std::uint64_t{1} << bit;
  }
  return true;
}

// The tuned form of `exp_coin`, for one rate that is used many times: a uniform number is compared
// with exp(-rate). One word nearly always decides; if not, both are extended until they differ.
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
