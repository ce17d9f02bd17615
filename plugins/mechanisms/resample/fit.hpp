// From the rows of a fit and the settings to a channel and a model of the table.
#pragma once

#include <map>
#include <optional>

#include "channel.hpp"
#include "generator.hpp"

namespace leaklab::resample {

struct Options {
  std::optional<double> max_leakage{};
  std::size_t cells = 128;
  std::map<std::string, double> weights{};
  std::optional<double> target_weight{};
  bool include_target = false;
  std::vector<std::string> keep{};
  bool decode = true;
  std::size_t min_count = 5;
  Blur blur{};
  double margin = 3;
  std::size_t max_rows = 100000;

  bool keeps(const std::string& column) const { return std::ranges::count(keep, column) > 0; }
};

struct Fit {
  std::vector<std::string> names{};  // of the data's columns, without marks
  Channel channel{};
  Generator generator{};  // empty if the cell is released alone

  static void fields(auto& self, auto& archive) {
    archive(self.names, self.channel, self.generator);
  }
};

Fit fit_rows(FrameView secret, FrameView data, FrameView target, const Options& options,
             Context& context);

}  // namespace leaklab::resample
