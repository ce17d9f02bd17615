// One step of the game: two critics and a decoder learn from the noisy code, and the encoder then
// descends  multiplier * leakage - utility  as they see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "decoder.hpp"
#include "encoder.hpp"
#include "neural/critic.hpp"
#include "settings.hpp"

namespace leaklab::funnel {

// All the rows given to the fit. `kept` is the data again, or the target.
struct Lesson {
  const neural::Features& secret;
  const neural::Features& data;
  const neural::Features& kept;
  const neural::Encoding& kept_encoding;
  neural::Rows held_out;  // in random order; only watched
};

// What the critics read, in nats.
struct Standing {
  double utility = 0;
  double leakage = 0;
};

struct Outcome {
  Standing standing;  // on the batch
  double cross_entropy = 0;
};

class Game {
 public:
  Game(const Settings& settings, const Lesson& lesson, Random& random);

  Outcome step(neural::Rows rows, double multiplier, const Pace& pace, Random& random);

  // On held-out rows, always with the same noise and shuffles, so it moves only as the players do.
  Standing watch();

  Encoder encoder() const { return encoder_.finished(lesson_.data); }

 private:
  void release(const neural::Features& outputs, Random& random);
  neural::Selection useful(const neural::Features& outputs, neural::Rows rows) const;
  double seen_spread(std::size_t output);

  Settings settings_;
  Lesson lesson_;
  EncoderTraining encoder_;
  neural::Critic utility_critic_;
  neural::Critic leakage_critic_;
  DecoderTraining decoder_;
  std::uint64_t watching_seed_;
  std::vector<neural::Row> in_order_;
  neural::Features release_;  // at variance 1, whatever the gain and the noise
  std::vector<float> by_utility_;
  std::vector<float> by_leakage_;
  std::vector<float> by_decoder_;
};

}  // namespace leaklab::funnel
