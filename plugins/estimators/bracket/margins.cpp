#include "margins.hpp"

#include <algorithm>
#include <cmath>

#include "special/special.hpp"
#include "tally/means.hpp"

namespace leaklab::bracket {

// To move the mean by d, terms at a distance r add d·r to the variance. So the margin solves
// d² = z² (variance + d·r) / n, which is d² = error² + d·room.
double End::margin() const { return room / 2 + std::hypot(error, room / 2) + slack; }

End operator+(const End& first, const End& second) {
  return {first.mean + second.mean, std::hypot(first.error, second.error),
          std::max(first.room, second.room), first.slack + second.slack};
}

End score_end(std::span<const double> terms, std::size_t batch, const Flank& flank) {
  const double mean = tally::mean(terms);
  if (std::isinf(mean)) return {mean};
  double squares = 0;
  double batches = 0;
  for (std::size_t first = 0; first < terms.size(); first += batch, ++batches) {
    const auto part = terms.subspan(first, std::min(batch, terms.size() - first));
    const double excess = (tally::mean(part) - mean) * static_cast<double>(part.size());
    squares += excess * excess;
  }
  double reach = flank.sign * (flank.extreme - mean);
  for (const double term : terms) reach = std::max(reach, flank.sign * (term - mean));
  const auto count = static_cast<double>(terms.size());
  const double standard_error = std::sqrt(squares * batches / (batches - 1)) / count;
  const double z = special::normal_quantile(flank.risk);
  // An event of probability -ln(risk) / count is missed with probability `risk`.
  return {mean, -special::student_quantile(flank.risk, batches - 1) * standard_error,
          std::max(z * z, -std::log(flank.risk)) * reach / count};
}

// For the upper side, with centre c and stake λ: the product of the n factors 1 + λ(c - term) has
// an expectation of at most (1 + λ(c - μ))ⁿ, by Maclaurin's inequality, and by Markov's it exceeds
// that by a factor of 1 / risk with probability at most `risk`. This is solved for μ.
End betting_end(std::span<const double> terms, const Pilot& pilot, const Flank& flank) {
  constexpr double least_reach = 1e-3;  // far above the rounding of a term
  const double doubt = -std::log(flank.risk) / static_cast<double>(terms.size());
  const double reach = std::max(flank.sign * (flank.extreme - pilot.mean), least_reach);
  // The best stake for small factors, but never one that loses over half on a single term.
  const double stake = std::min(std::sqrt(2 * doubt / pilot.variance), 0.5 / reach);
  double growth = 0;
  for (const double term : terms) growth += std::log1p(stake * flank.sign * (pilot.mean - term));
  growth /= static_cast<double>(terms.size());
  const double mean = tally::mean(terms);
  return {.mean = mean,
          .slack = flank.sign * (pilot.mean - mean) - std::expm1(growth - doubt) / stake,
          .basis = Evidence::Basis::finite_sample};
}

}  // namespace leaklab::bracket
