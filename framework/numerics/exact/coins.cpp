#include "exact/coins.hpp"

#pragma GCC diagnostic ignored "-Wstringop-overread"  // g++ 12 errs, in Boost 1.74
#include <boost/multiprecision/cpp_int.hpp>

namespace leaklab::exact {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

struct Enclosure {
  Integer low;
  Integer high;
};

// Integers on either side of exp(-rate) · 2^bits: Taylor's series below 1, then squaring.
Enclosure enclose(Dyadic rate, unsigned bits) {
  constexpr unsigned guard_bits = 32;
  const unsigned precision = bits + guard_bits;
  const unsigned rate_bits = 64 - std::min(rate.exponent, 0);
  Integer term = Integer(1) << precision;
  Integer sum = term;
  unsigned k = 1;
  for (; term != 0; ++k) {
    term = ((term * rate.fraction) >> rate_bits) / k;
    sum += k % 2 == 1 ? -term : term;
  }
  // Each term is rounded down by less than 2, and so the tail is below 2 as well.
  Enclosure range{sum - (2 * k), sum + (2 * k)};
  for (int squaring = 0; squaring < rate.exponent; ++squaring) {
    range = {(range.low * range.low) >> precision, ((range.high * range.high) >> precision) + 1};
  }
  return {range.low >> guard_bits, (range.high >> guard_bits) + 1};
}

}  // namespace

ExpThreshold::ExpThreshold(Dyadic rate) : rate_(rate) {
  const Enclosure range = enclose(rate, 64);
  const Integer last = std::min<Integer>(range.high - 1, ~std::uint64_t{0});
  first_undecided_ = range.low.convert_to<std::uint64_t>();
  undecided_span_ = last.convert_to<std::uint64_t>() - first_undecided_;
}

bool ExpThreshold::settle(std::uint64_t word, Random& random) const {
  Integer uniform = word;
  for (unsigned bits = 128;; bits += 64) {
    uniform = (uniform << 64U) + random.bits();
    const Enclosure range = enclose(rate_, bits);
    if (uniform < range.low) return true;
    if (uniform >= range.high) return false;
  }
}

}  // namespace leaklab::exact
