#include "ends.hpp"

#include "logs.hpp"
#include "special/special.hpp"
#include "tally/means.hpp"

namespace leaklab::bracket {
namespace {

End end_of(std::span<const double> terms, std::size_t batch, double extreme, double risk) {
  const double mean = tally::mean(terms);
  if (std::isinf(mean)) return {mean, 0};
  double squares = 0;
  double batches = 0;
  for (std::size_t first = 0; first < terms.size(); first += batch, ++batches) {
    const auto part = terms.subspan(first, std::min(batch, terms.size() - first));
    const double excess = (tally::mean(part) - mean) * static_cast<double>(part.size());
    squares += excess * excess;
  }
  const auto count = static_cast<double>(terms.size());
  const double error = std::sqrt(squares * batches / (batches - 1)) / count;
  // An event of probability -ln(risk) / count is missed with probability `risk`.
  const double unseen = -std::log(risk) / count * (extreme - mean);
  return {mean, std::hypot(special::student_quantile(risk, batches - 1) * error, unseen)};
}

End operator+(const End& first, const End& second) {
  return {first.mean + second.mean, std::hypot(first.margin, second.margin)};
}

}  // namespace

Ends ends_of(const Terms& terms, double confidence) {
  const double risk = (1 - confidence) / 2;
  const double highest = std::max(terms.ceiling, std::ranges::max(terms.upper));
  return {end_of(terms.lower, terms.batch, std::ranges::min(terms.lower), risk),
          end_of(terms.upper, terms.batch, highest, risk)};
}

Ends operator+(const Ends& first, const Ends& second) {
  return {first.lower + second.lower, first.upper + second.upper};
}

}  // namespace leaklab::bracket
