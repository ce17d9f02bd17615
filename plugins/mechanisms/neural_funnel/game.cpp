#include "game.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "neural/scoring.hpp"

namespace leaklab::funnel {
namespace {

// The critics must keep up with the encoder, or it learns to fool them and not to hide the secret.
constexpr double kCriticSpeed = 3;
// Watching adds at most a fifth to the cost of an epoch.
constexpr std::size_t kMostWatchedRows = 10'000;
constexpr std::size_t kWatchedShifts = 3;

neural::Critic make_critic(const Settings& settings, std::size_t inputs, Random& random) {
  const neural::Shape shape = settings.shape(inputs, 1);
  return {{.moving_average = 0.9},
          make_network(shape, settings.engine, settings.batch),
          neural::Weights(
              initial_weights(shape, 0.1, random),
              {.momentum = 0.5, .square_momentum = neural::square_momentum_for(settings.batch)})};
}

}  // namespace

Game::Game(const Settings& settings, const Lesson& lesson, Random& random)
    : settings_(settings),
      lesson_(lesson),
      encoder_(settings, lesson.data, random),
      utility_critic_(make_critic(
          settings,
          (settings.keep_target ? lesson.kept.width : settings.outputs) + settings.outputs,
          random)),
      leakage_critic_(make_critic(settings, lesson.secret.width + settings.outputs, random)),
      decoder_(settings, settings.outputs, lesson.kept_encoding, random),
      watching_seed_(random.bits()),
      in_order_(std::max(settings.batch, kMostWatchedRows)),
      release_(numeric_features(0, settings.outputs)),
      by_utility_(settings.batch * settings.outputs),
      by_leakage_(by_utility_.size()),
      by_decoder_(by_utility_.size()) {
  std::iota(in_order_.begin(), in_order_.end(), neural::Row{0});
}

double Game::seen_spread(std::size_t output) {
  return std::hypot(encoder_.gain(output), settings_.noise.sigma);
}

void Game::release(const neural::Features& outputs, Random& random) {
  release_.values.resize(outputs.values.size());
  for (std::size_t k = 0; k < outputs.width; ++k) {
    const double gain = encoder_.gain(k);
    const double spread = seen_spread(k);
    for (std::size_t i = k; i < outputs.values.size(); i += outputs.width) {
      release_.values[i] =
          static_cast<float>((gain * outputs.values[i] + settings_.noise.draw(random)) / spread);
    }
  }
}

// Y depends on X only through the encoder's outputs, so I(X;Y) is their information with Y, which a
// critic learns far sooner than it would from a wide X.
neural::Selection Game::useful(const neural::Features& outputs, neural::Rows rows) const {
  if (settings_.keep_target) return {&lesson_.kept, rows};
  return {&outputs, neural::Rows(in_order_).first(rows.size())};
}

Standing Game::watch() {
  const neural::Rows rows =
      lesson_.held_out.first(std::min(lesson_.held_out.size(), kMostWatchedRows));
  const neural::Features& outputs = encoder_.forward({&lesson_.data, rows});
  Random random(watching_seed_);
  release(outputs, random);
  const auto read = [&](neural::Critic& critic, const neural::Selection& subject) {
    const neural::Pairs pairs{subject, {&release_, neural::Rows(in_order_).first(rows.size())}};
    return score_critic(critic.network(), critic.weights().values(), {}, pairs, kWatchedShifts)
        .value;
  };
  return {read(utility_critic_, useful(outputs, rows)),
          read(leakage_critic_, {&lesson_.secret, rows})};
}

Outcome Game::step(neural::Rows rows, double multiplier, const Pace& pace, Random& random) {
  const neural::Selection data{&lesson_.data, rows};
  const neural::Features& outputs = encoder_.forward(data);
  release(outputs, random);

  const neural::Selection released{&release_, neural::Rows(in_order_).first(rows.size())};
  const Outcome outcome{
      {utility_critic_.differentiate({useful(outputs, rows), released}, by_utility_),
       leakage_critic_.differentiate({{&lesson_.secret, rows}, released}, by_leakage_)},
      decoder_.differentiate({{&lesson_.kept, rows}, released}, by_decoder_)};
  utility_critic_.weights().descend(pace.critics * kCriticSpeed * settings_.rate);
  leakage_critic_.weights().descend(pace.critics * kCriticSpeed * settings_.rate);
  decoder_.weights().descend(pace.critics * kCriticSpeed * settings_.rate);
  if (pace.linear == 0) return outcome;

  // Each gradient is that of a loss, so the leakage critic's is of minus the leakage. The decoder's
  // half steers the utility towards what can be read back.
  std::vector<float>& total = by_utility_;
  for (std::size_t k = 0; k < outputs.width; ++k) {
    const double factor = 1 / (seen_spread(k) * (1 + multiplier));
    for (std::size_t i = k; i < total.size(); i += outputs.width) {
      total[i] = static_cast<float>(
          factor * ((by_utility_[i] + by_decoder_[i]) / 2 - multiplier * by_leakage_[i]));
    }
  }
  encoder_.descend(data, total, pace);
  return outcome;
}

}  // namespace leaklab::funnel
