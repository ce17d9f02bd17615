#include "posteriors.hpp"

#include <numbers>

namespace leaklab::optimal {
namespace {

double divergence_term(double share, double prior) {
  return share > 0 ? share * std::log(share / prior) : 0;
}

std::vector<double> secrets_given(const Alphabet& alphabet, std::span<const Entry> posterior) {
  std::vector<double> secrets(alphabet.secrets.size());
  for (const auto& [x, share] : posterior) {
    const double ratio = share / alphabet.symbols[x];
    for (std::size_t s = 0; s < secrets.size(); ++s) secrets[s] += ratio * alphabet.joint[x][s];
  }
  return secrets;
}

// The surplus of `share` of symbol a with the rest of b. It is called too often to allocate.
double pair_surplus(const Alphabet& alphabet, const std::vector<double>& prices, std::size_t a,
                    std::size_t b, double share) {
  const double of_a = share / alphabet.symbols[a];
  const double of_b = (1 - share) / alphabet.symbols[b];
  double leakage = 0;
  for (std::size_t s = 0; s < alphabet.secrets.size(); ++s) {
    leakage += divergence_term(of_a * alphabet.joint[a][s] + of_b * alphabet.joint[b][s],
                               alphabet.secrets[s]);
  }
  return share * (std::log(of_a) - prices[a]) + (1 - share) * (std::log(of_b) - prices[b]) -
         prices.back() * leakage;
}

// On (0, 1): a grid, then golden sections around its best point.
template <class Function>
double argmax(const Function& function) {
  constexpr int grid = 12;
  constexpr int sections = 20;
  double best = 0;
  double top = -std::numeric_limits<double>::infinity();
  const auto try_at = [&](double at) {
    const double value = function(at);
    if (value <= top) return false;
    top = value;
    best = at;
    return true;
  };
  for (int i = 0; i < grid; ++i) try_at((i + 0.5) / grid);
  double low = std::max(0.0, best - 1.0 / grid);
  double high = std::min(1.0, best + 1.0 / grid);
  for (int i = 0; i < sections; ++i) {
    const double before = best;
    const bool rightwards = high - best > best - low;
    const double next = std::lerp(best, rightwards ? high : low, 2 - std::numbers::phi);
    if (try_at(next)) {
      (rightwards ? low : high) = before;
    } else {
      (rightwards ? high : low) = next;
    }
  }
  return best;
}

// Leaves out negligible shares, which would only clutter the channel.
Column column_of_weights(const Alphabet& alphabet, const std::vector<double>& weights) {
  const double least = 1e-9 * std::ranges::max(weights);
  std::vector<Entry> posterior;
  double total = 0;
  for (std::size_t x = 0; x < weights.size(); ++x) {
    if (weights[x] <= least) continue;
    posterior.push_back({x, weights[x]});
    total += weights[x];
  }
  for (Entry& entry : posterior) entry.value /= total;
  return column_of(alphabet, std::move(posterior));
}

// One step of exponentiated gradient ascent.
Column stepped(const Alphabet& alphabet, const std::vector<double>& prices, const Column& from,
               double step) {
  const auto posterior = std::span(from.entries).first(from.entries.size() - 1);
  std::vector<double> log_odds = secrets_given(alphabet, posterior);
  for (std::size_t s = 0; s < log_odds.size(); ++s) {
    log_odds[s] = std::log(std::max(log_odds[s], 1e-300) / alphabet.secrets[s]);
  }
  std::vector<double> weights(alphabet.symbols.size(), -std::numeric_limits<double>::infinity());
  for (const auto& [x, share] : posterior) {
    const double prior = alphabet.symbols[x];
    const double leak =
        std::inner_product(log_odds.begin(), log_odds.end(), alphabet.joint[x].begin(), 0.0);
    weights[x] = std::log(share) +
                 step * (std::log(share / prior) - prices[x] - prices.back() * leak / prior);
  }
  const double top = std::ranges::max(weights);
  for (double& weight : weights) weight = std::exp(weight - top);
  return column_of_weights(alphabet, weights);
}

}  // namespace

Column column_of(const Alphabet& alphabet, std::vector<Entry> posterior) {
  const std::vector<double> secrets = secrets_given(alphabet, posterior);
  double leakage = 0;
  for (std::size_t s = 0; s < secrets.size(); ++s) {
    leakage += divergence_term(secrets[s], alphabet.secrets[s]);
  }
  double utility = 0;
  for (const auto& [x, share] : posterior) utility += divergence_term(share, alphabet.symbols[x]);
  posterior.push_back({alphabet.symbols.size(), std::max(0.0, leakage)});
  return {std::move(posterior), utility};
}

Column erasure(const Alphabet& alphabet) { return column_of_weights(alphabet, alphabet.symbols); }

std::vector<Column> best_pairs(const Alphabet& alphabet, const std::vector<double>& prices) {
  std::vector<Column> found;
  for (std::size_t a = 0; a < alphabet.symbols.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const auto gain = [&](double share) { return pair_surplus(alphabet, prices, a, b, share); };
      const double share = argmax(gain);
      if (gain(share) > 0) found.push_back(column_of(alphabet, {{a, share}, {b, 1 - share}}));
    }
  }
  return found;
}

Column climb(const Alphabet& alphabet, const std::vector<double>& prices,
             const std::vector<double>& start) {
  constexpr int most_steps = 200;
  Column best = column_of_weights(alphabet, start);
  double step = 1 / (1 + std::abs(prices.back()));
  for (int i = 0; i < most_steps; ++i) {
    Column next = stepped(alphabet, prices, best, step);
    const double gain = surplus(next, prices) - surplus(best, prices);
    if (std::abs(gain) < 1e-11) break;
    step *= gain > 0 ? 1.5 : 0.4;
    if (gain > 0) best = std::move(next);
  }
  return best;
}

}  // namespace leaklab::optimal
