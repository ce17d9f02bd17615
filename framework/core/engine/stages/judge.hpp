// Puts a number, with its evidence, on a mechanism's leakage or distortion.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

// A judgement that a budget rests on.
struct Check {
  enum class On : std::uint8_t { draw, unseen_rows, all_rows };
  On on = On::draw;
  std::size_t rows = 0;
  Estimate figure{};
  std::vector<Metric> tail{};  // what the judge says of single rows
  std::vector<std::string> warnings{};
};

// What `by` makes of the mechanism on a sample. `key` names the streams.
Check judge(const Tuning& by, const LoadedSource& source, const Mechanism& mechanism,
            const Sample& sample, Check::On on, const std::string& key, const Bench& bench);

// The figure that decides between checks which must all pass.
Estimate worst_of(std::span<const Check> checks);

// The value of a method's parameter `confidence`, if it has one and that is a share.
std::optional<double> confidence_setting(const Use& method, Kind kind, Catalog& catalog);
std::optional<double> confidence_setting(const Plugin& plugin, const Value& written);

// What a mechanism publishes for the output of its `apply`.
Frame published(const Mechanism& mechanism, FrameView release, Context& context);

}  // namespace leaklab::host
