// The most I(X;Y) with I(S;Y) within a budget. This is not convex in the channel, but it is a
// linear program over all posteriors, solved by adding those that local searches find worth adding.
// It takes at most one output more than there are symbols.
#include "posteriors.hpp"
#include "solvers.hpp"

namespace leaklab::optimal {
namespace {

using recoding::assess;
using recoding::Channel;

// In turn: near an output in use, and anywhere.
std::vector<double> random_start(const Optimum& best, std::size_t number, Random& random) {
  const std::size_t symbols = best.prices.size() - 1;
  std::vector<double> weights(symbols);
  for (double& weight : weights) {
    weight = std::pow(random.exponential(), 3) / static_cast<double>(50 * symbols);
  }
  if (number % 2 == 1) return weights;
  for (const auto& [row, share] : best.basis[random.below(best.basis.size())].entries) {
    if (row < symbols) weights[row] += share;
  }
  return weights;
}

struct Search {
  std::size_t starts;
  double least_progress;  // in utility, over `patience` rounds
};

constexpr std::size_t patience = 4;

// With many secrets, pairs cost most and soon help least, so they are not searched every round.
std::vector<Column> search_round(const Alphabet& alphabet, const Optimum& best,
                                 const Search& search, std::size_t round, Random& random) {
  const std::vector<double>& prices = best.prices;
  if (alphabet.secrets.size() <= 2) return best_pairs(alphabet, prices);
  std::vector<Column> offers;
  if (round % patience == 0 || alphabet.secrets.size() <= 4) offers = best_pairs(alphabet, prices);
  for (std::size_t i = 0; i < search.starts; ++i) {
    offers.push_back(climb(alphabet, prices, random_start(best, i, random)));
  }
  return offers;
}

// `known` are the columns of an earlier solution.
Optimum solve(const Alphabet& alphabet, double budget, const Search& search,
              std::vector<Column> known, Context& context) {
  constexpr std::size_t most_rounds = 100;
  constexpr int most_pivots = 1'000'000;  // in case of cycling
  const std::size_t symbols = alphabet.symbols.size();
  const Column unspent{{{symbols, 1}}, 0};
  std::vector<Column> standing{unspent, erasure(alphabet)};  // these two meet any budget
  for (std::size_t x = 0; x < symbols; ++x) standing.push_back(column_of(alphabet, {{x, 1}}));
  std::vector<double> totals = alphabet.symbols;
  totals.push_back(budget);

  LinearProgram program(totals, most_pivots);
  Optimum best;
  std::vector<Column> offers = std::move(known);
  std::vector<double> profits;
  for (std::size_t round = 0; round < most_rounds; ++round) {
    context.stop_if_cancelled();
    offers.insert(offers.end(), standing.begin(), standing.end());
    best = program.improve(offers);
    profits.push_back(std::inner_product(totals.begin(), totals.end(), best.prices.begin(), 0.0));
    if (round >= patience && profits[round] - profits[round - patience] < search.least_progress) {
      break;
    }
    offers = search_round(alphabet, best, search, round, context.random());
  }
  return best;
}

Channel channel_of(const Alphabet& alphabet, const Optimum& optimum) {
  constexpr double negligible = 1e-8;
  const std::vector<double>& amounts = optimum.amounts;
  Channel channel(alphabet.symbols.size());
  std::size_t output = 0;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    bool used = false;
    for (const auto& [x, share] : optimum.basis[i].entries) {
      if (x == channel.size() || amounts[i] * share < negligible * alphabet.symbols[x]) continue;
      channel[x].push_back({output, amounts[i] * share});
      used = true;
    }
    output += used ? 1 : 0;
  }
  for (auto& choices : channel) {
    if (choices.empty()) throw std::runtime_error("the linear program lost its precision");
    double total = 0;
    for (const auto& choice : choices) total += choice.probability;
    for (auto& choice : choices) choice.probability /= total;
  }
  return channel;
}

// With probability `erased`, releases a new output that says nothing.
Channel with_erasure(Channel channel, double erased) {
  if (erased == 1) return Channel(channel.size(), {{0, 1}});
  std::size_t blank = 0;
  for (const auto& choices : channel) blank = std::max(blank, choices.back().output + 1);
  for (auto& choices : channel) {
    for (auto& choice : choices) choice.probability *= 1 - erased;
    choices.push_back({blank, erased});
  }
  return channel;
}

Channel within_budget(const Alphabet& alphabet, const Channel& channel, double budget,
                      double margin) {
  const auto fits = [&](const Channel& tried) {
    return assess(alphabet, tried, margin).guarded <= budget + 1e-12;
  };
  if (fits(channel)) return channel;
  double too_little = 0;
  double enough = 1;
  for (int i = 0; i < 24; ++i) {
    const double middle = (too_little + enough) / 2;
    (fits(with_erasure(channel, middle)) ? enough : too_little) = middle;
  }
  return with_erasure(channel, enough);
}

}  // namespace

Channel most_utility(const Alphabet& alphabet, double budget, double margin, std::size_t starts,
                     Context& context) {
  // The margin depends on the channel, so the aim is corrected a few times. It is kept a little
  // short, since a channel that fits by itself needs no output for erasures.
  constexpr int most_aims = 6;
  const double slack = budget * (margin > 0 ? 2e-3 : 1e-6);
  // Rows that are only a sample do not repay a search far below their own error.
  const Search search{starts, margin > 0 ? 0.25 / std::sqrt(alphabet.rows) : 1e-7};
  Optimum optimum;
  Channel best;
  double aim = budget - slack / 2;
  for (int i = 0; i < most_aims; ++i) {
    optimum = solve(alphabet, aim, search, std::move(optimum.basis), context);
    const Channel solved = channel_of(alphabet, optimum);
    const double excess = assess(alphabet, solved, margin).guarded - budget;
    Channel safe = within_budget(alphabet, solved, budget, margin);
    const bool settled = excess <= 0 && (i == 0 || excess >= -slack);
    if (i == 0 || settled ||
        assess(alphabet, safe, 0).utility > assess(alphabet, best, 0).utility) {
      best = std::move(safe);
    }
    if (settled || budget == 0) break;
    aim = std::clamp(aim - excess - slack / 2, aim / 4, budget);
    context.progress((i + 1.0) / most_aims);
  }
  return best;
}

}  // namespace leaklab::optimal
