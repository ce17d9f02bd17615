#include "game.hpp"

#include <cmath>
#include <numeric>

namespace leaklab::funnel {
namespace {

// The critics must keep up with the encoder, or it learns to fool them and not to hide the secret.
constexpr double kCriticSpeed = 3;

neural::Critic make_critic(const Settings& settings, std::size_t inputs, Random& random) {
  const neural::Shape shape = settings.shape(inputs, 1);
  return {{.moving_average = 0.9},
          make_network(shape, settings.engine, settings.batch),
          neural::Weights(initial_weights(shape, 0.1, random), {.momentum = 0.5})};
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
      in_order_(settings.batch),
      release_(numeric_features(settings.batch, settings.outputs)),
      by_utility_(release_.values.size()),
      by_leakage_(release_.values.size()),
      by_decoder_(release_.values.size()) {
  std::iota(in_order_.begin(), in_order_.end(), neural::Row{0});
}

double Game::seen_spread(std::size_t output) {
  return std::hypot(encoder_.gain(output), settings_.noise.sigma);
}

void Game::add_noise(const neural::Features& outputs, Random& random) {
  for (std::size_t k = 0; k < outputs.width; ++k) {
    const double gain = encoder_.gain(k);
    const double spread = seen_spread(k);
    for (std::size_t i = k; i < outputs.values.size(); i += outputs.width) {
      release_.values[i] =
          static_cast<float>((gain * outputs.values[i] + settings_.noise.draw(random)) / spread);
    }
  }
}

Standing Game::step(neural::Rows rows, double multiplier, const Pace& pace, Random& random) {
  const neural::Selection data{&lesson_.data, rows};
  const neural::Features& outputs = encoder_.forward(data);
  add_noise(outputs, random);

  // Y depends on X only through the encoder's outputs, so I(X;Y) is their information with Y, which
  // a critic learns far sooner than it would from a wide X.
  const neural::Selection release{&release_, in_order_};
  const neural::Selection kept{&lesson_.kept, rows};
  const neural::Selection useful =
      settings_.keep_target ? kept : neural::Selection{&outputs, in_order_};
  const Standing standing{
      utility_critic_.differentiate({useful, release}, by_utility_),
      leakage_critic_.differentiate({{&lesson_.secret, rows}, release}, by_leakage_),
      decoder_.differentiate({kept, release}, by_decoder_)};
  utility_critic_.weights().descend(kCriticSpeed * settings_.rate);
  leakage_critic_.weights().descend(kCriticSpeed * settings_.rate);
  decoder_.weights().descend(kCriticSpeed * settings_.rate);
  if (pace.linear == 0) return standing;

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
  return standing;
}

}  // namespace leaklab::funnel
