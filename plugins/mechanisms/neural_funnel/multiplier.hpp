// The weight of leakage in the encoder's loss, steered so that leakage settles at an aim.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "encoder.hpp"

namespace leaklab::funnel {

// A proportional-integral control of the weight's logarithm (Stooke, Achiam and Abbeel 2020).
// Utility is often convex in leakage, and the integral alone, which is plain dual ascent, then
// swings between releasing everything and nothing.
class Multiplier {
 public:
  Multiplier(double budget, std::size_t steps, std::size_t batch)
      : budget_(budget),
        aim_(0.8 * budget),
        integral_rate_(std::min(10 / static_cast<double>(steps), 0.05)),
        smoothing_(std::min(static_cast<double>(batch) / kRecentRows, 1.0)) {}

  double value() const { return std::exp(integral_ + kProportional * excess()); }

  // Of the leakage over the aim, from -1 to 1, in units that follow the noise of an estimate.
  double excess() const {
    return std::clamp((recent_ - aim_) / (0.2 * std::sqrt(std::max(aim_, 1e-3))), -1.0, 1.0);
  }

  // Takes the critic's estimate on one batch.
  void observe(double leakage, bool encoder_moves) {
    recent_ += smoothing_ * (leakage - recent_);
    lasting_ += kEncoderAdam.averaging(steps_++) * (leakage - lasting_);
    // Far from the aim the gains are steered directly, and the integral would only wind up.
    if (!encoder_moves || std::abs(excess()) == 1) return;
    integral_ = std::clamp(integral_ + integral_rate_ * excess(), -3.0, 4.0);
  }

  // The critic reads low, and on rows that the encoder knows. An audit shows by how much.
  void correct_aim(double audited) {
    const double unbiased = lasting_ + budget_ - audited;
    // What a fooled critic misses shrinks with the code, so a large excess must not mute it all.
    const double least = audited > budget_ ? lasting_ * budget_ / audited / 2 : 0;
    aim_ = std::clamp(std::max(unbiased, least), 0.05 * budget_, 1.2 * budget_);
  }

 private:
  static constexpr double kProportional = 2.5;
  // A mean over more rows lags, and the weight then swings about its aim. Its noise does no harm.
  static constexpr double kRecentRows = 1500;

  double budget_;
  double aim_;
  double integral_rate_;
  double smoothing_;
  double steps_ = 0;
  double integral_ = 0;
  double recent_ = 0;
  double lasting_ = 0;  // averaged like the encoder that is audited
};

}  // namespace leaklab::funnel
