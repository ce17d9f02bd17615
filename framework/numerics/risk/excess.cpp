#include "risk/excess.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <ranges>

namespace leaklab::risk {
namespace {

double log_choose(double all, double some) {
  return boost::math::lgamma(all + 1) - boost::math::lgamma(some + 1) -
         boost::math::lgamma(all - some + 1);
}

// Negative where members are hit less than that.
double beyond(Hits members, double by_chance) {
  const double room = static_cast<double>(members.tried) - by_chance;
  return room > 0 ? (static_cast<double>(members.hit) - by_chance) / room : -HUGE_VAL;
}

// For each control row of the ranking, the members ahead of it.
std::vector<std::size_t> members_ahead(const Lineup& lineup, std::span<const Row> ranking) {
  std::vector<std::size_t> ahead;
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    if (!lineup.is_member(ranking[i])) ahead.push_back(i - ahead.size());
  }
  return ahead;
}

}  // namespace

double hypergeometric_cdf(std::size_t most, std::size_t drawn, std::size_t marked,
                          std::size_t balls) {
  if (most >= std::min(drawn, marked)) return 1;
  if (most + balls < drawn + marked) return 0;
  // Terms are summed away from the mean, where they only fall.
  if (most * balls > drawn * marked)
    return 1 - hypergeometric_cdf(drawn - most - 1, drawn, balls - marked, balls);
  const auto n = static_cast<double>(drawn);
  const auto red = static_cast<double>(marked);
  const auto white = static_cast<double>(balls - marked);
  auto k = static_cast<double>(most);
  double term =
      std::exp(log_choose(red, k) + log_choose(white, n - k) - log_choose(red + white, n));
  double sum = 0;
  while (term > sum * 1e-16) {
    sum += term;
    term *= k * (white - n + k) / ((red - k + 1) * (n - k + 1));
    k -= 1;
  }
  return sum;
}

std::size_t most_hits_by_chance(std::size_t outsiders, Hits control, double error) {
  std::size_t plausible = 0;
  std::size_t refuted = outsiders + 1;
  while (refuted - plausible > 1) {
    const std::size_t hits = std::midpoint(plausible, refuted);
    const double chance = hypergeometric_cdf(control.hit, hits + control.hit, control.tried,
                                             outsiders + control.tried);
    (chance > error ? plausible : refuted) = hits;
  }
  return plausible;
}

bool is_saturated(const Attempt& attempt) { return attempt.control.share() > 0.9; }

Finding conclude(std::vector<Attempt> attempts, double confidence) {
  std::erase_if(attempts, [](const Attempt& one) { return one.members.tried == 0; });
  if (attempts.empty()) throw Skipped("no row has a value to attack");
  const double error = (1 - confidence) / 2;
  Finding found;
  std::vector<double> standing;
  for (Attempt& one : attempts) {
    if (one.control.tried == 0) {
      standing.push_back(-HUGE_VAL);
      continue;
    }
    const std::size_t count = one.members.tried;
    // Any attempt could accuse falsely, but only the truly best one's upper end has to hold.
    const std::size_t most =
        most_hits_by_chance(count, one.control, error / static_cast<double>(attempts.size()));
    const Hits misses{one.control.tried - one.control.hit, one.control.tried};
    const std::size_t least = count - most_hits_by_chance(count, misses, error);
    const double low = beyond(one.members, static_cast<double>(most));
    standing.push_back(std::max(low, std::numeric_limits<double>::lowest()));
    one.low = std::max(low, 0.0);
    one.high = std::max(beyond(one.members, static_cast<double>(least)), one.low);
    one.value = std::clamp(beyond(one.members, one.control.share() * static_cast<double>(count)),
                           one.low, one.high);
  }
  found.best = static_cast<std::size_t>(std::ranges::max_element(standing) - standing.begin());
  const Attempt& best = attempts[found.best];
  if (best.control.tried == 0) {
    const auto hits = [](const Attempt& one) { return one.members.share(); };
    found.best =
        static_cast<std::size_t>(std::ranges::max_element(attempts, {}, hits) - attempts.begin());
  } else {
    found.risk = {best.value, best.low, best.high, Interval::sampling};
    found.risk.evidence = {Evidence::Kind::estimate, confidence, Evidence::Basis::finite_sample,
                           Evidence::Law::table};
    for (const Attempt& one : attempts) {
      if (!is_saturated(one)) found.risk.high = std::fmax(found.risk.high, one.high);
    }
  }
  found.attempts = std::move(attempts);
  return found;
}

std::vector<Row> ranked(std::span<const float> scores) {
  std::vector<Row> order(scores.size());
  std::iota(order.begin(), order.end(), Row{0});
  std::ranges::stable_sort(order, std::greater{}, [&](Row person) { return scores[person]; });
  return order;
}

std::vector<Attempt> attempts_at_thresholds(const std::string& attack, const Lineup& lineup,
                                            std::span<const Row> ranking) {
  const std::vector<std::size_t> ahead = members_ahead(lineup, ranking);
  std::vector<Attempt> attempts;
  const auto add = [&](std::size_t accused) {
    attempts.push_back({attack, {ahead[accused], lineup.members()}, {accused, ahead.size()}});
  };
  for (std::size_t accused = ahead.size() / 2; accused >= 2; accused /= 4) add(accused);
  add(0);
  std::ranges::reverse(attempts);
  return attempts;
}

Curve trade_off(const Lineup& lineup, std::span<const Row> ranking) {
  const std::vector<std::size_t> ahead = members_ahead(lineup, ranking);
  Curve curve{"trade_off", "share of the control accused", "share of the members accused"};
  for (std::size_t accused = 0; accused < ahead.size(); accused += 1 + (accused / 4)) {
    curve.x.push_back(Hits{accused + 1, ahead.size()}.share());
    curve.y.push_back(Hits{ahead[accused], lineup.members()}.share());
  }
  curve.x.push_back(1);
  curve.y.push_back(1);
  return curve;
}

}  // namespace leaklab::risk
