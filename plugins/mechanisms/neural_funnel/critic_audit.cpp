// A continuous subject has no p(y|s) to average, so a new critic attacks the frozen encoder.
#include <algorithm>
#include <array>
#include <cmath>

#include <leaklab/parallel.hpp>

#include "audit.hpp"
#include "neural/trainer.hpp"
#include "tally/means.hpp"

namespace leaklab::funnel {
namespace {

// A critic is scored on several releases of the held-out rows, so that their noise averages out.
constexpr std::size_t kCriticDraws = 6;
constexpr std::size_t kCriticShifts = 16;

struct Draw {
  neural::Features release;
  std::vector<neural::Row> rows;  // the held-out ones, in an order of its own
};

struct Reading {
  double value = 0;
  double variance_of_one_row = 0;  // in one release
  std::vector<double> influence;   // of each row, over all the releases
};

Reading read(const neural::TrainedCritic& critic, const neural::Features& subject,
             const std::vector<Draw>& draws) {
  const double share = 1 / static_cast<double>(draws.size());
  Reading reading{.influence = std::vector<double>(draws.front().release.rows())};
  for (const auto& [release, rows] : draws) {
    const neural::Score score = critic.score({{&subject, rows}, {&release, rows}}, kCriticShifts);
    reading.value += share * score.value;
    reading.variance_of_one_row += share * tally::variance(score.influence);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      reading.influence[rows[i]] += share * score.influence[i];
    }
  }
  return reading;
}

struct SamplingError {
  double known = 0;
  double variance = 0;  // of the rest
};

// Rows with a remote subject leak most. The encoder has no say in which those are, so all the rows
// can tell whether too many or too few of them were held out: a control variate.
SamplingError error_of(const std::vector<double>& influence, const std::vector<double>& remoteness,
                       neural::Rows held_out) {
  std::vector<double> terms;
  std::vector<double> controls;
  for (const neural::Row row : held_out) {
    terms.push_back(influence[row]);
    controls.push_back(remoteness[row]);
  }
  const auto count = static_cast<double>(held_out.size());
  const double centre = tally::mean(controls);
  const double spread = tally::variance(controls);
  double slope = 0;
  for (std::size_t i = 0; i < terms.size() && spread > 0; ++i) {
    slope += terms[i] * (controls[i] - centre) / ((count - 1) * spread);
  }
  const double explained = slope * slope * spread;
  return {slope * (centre - tally::mean(remoteness)),
          (tally::variance(terms) - explained) / count +
              explained / static_cast<double>(remoteness.size())};
}

}  // namespace

Finding Audit::by_fresh_critic(const Encoder& encoder, const neural::Features& code,
                               const Context& context) const {
  Random random(seed_);
  const neural::Features release = scaled_release(encoder, code, settings_.noise, random);
  std::vector<Draw> draws;
  for (std::size_t i = 0; i < kCriticDraws; ++i) {
    draws.push_back({scaled_release(encoder, code, settings_.noise, random),
                     {held_out_.begin(), held_out_.end()}});
    random.shuffle(draws.back().rows);
  }
  const std::array lessons{taught_, taught_.first(taught_.size() / 4)};
  std::array<Reading, 2> readings;
  const std::uint64_t seed = random.bits();
  parallel_for(lessons.size(), context.threads(), [&](std::size_t i) {
    const neural::Training training{.engine = settings_.engine, .patience = 8};
    readings[i] = read(train_critic(training, subject_, release, lessons[i], Random(seed), context),
                       subject_, draws);
  });
  const auto& [whole, quarter] = readings;
  const SamplingError error = error_of(whole.influence, remoteness_, held_out_);
  const double information = std::max(whole.value - error.known, 0.0);

  // A critic reads low. If that falls at least as the root of its rows, it lacks no more than it
  // gained over one that learned from a quarter of them.
  const double shortfall = std::max(whole.value - std::max(quarter.value, 0.0), 0.0);
  // Bracketing a continuous secret has noise of about a nat a row, however little leaks. With few
  // rows that could claim the whole budget, and it is better to be useful and unconfirmed.
  const double reserve =
      std::min(room(error.variance, std::max(whole.variance_of_one_row, 1.0)),
               room(error.variance, whole.variance_of_one_row) + settings_.max_leakage / 4);
  return {information, information + shortfall + reserve};
}

}  // namespace leaklab::funnel
