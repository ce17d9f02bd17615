#include "noise/channel.hpp"

namespace leaklab::noise {

void Columnwise::set_channels(Channels channels, std::vector<std::string> names) {
  channels_ = std::move(channels);
  names_ = std::move(names);
}

void Columnwise::require_all_touched() const {
  if (channels_.empty()) throw std::logic_error("the mechanism was not prepared");
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    if (!channels_[i]) throw Skipped("column \"" + names_.at(i) + "\" passes untouched");
  }
}

void Columnwise::check_columns(FrameView frame) const {
  if (frame.columns() == channels_.size()) return;
  throw std::invalid_argument("the mechanism was prepared for " + std::to_string(channels_.size()) +
                              " columns, and is given " + std::to_string(frame.columns()));
}

void Columnwise::apply(FrameView data, const FrameBuilder& release, Context& context) const {
  check_columns(data);
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    context.stop_if_cancelled();
    if (channels_[i]) {
      channels_[i]->apply(data[i], release, context.random());
    } else {
      release.copy(data[i]);
    }
  }
}

void Columnwise::log_density(FrameView data, FrameView release, std::span<double> out,
                             Context& /*context*/) const {
  check_columns(data);
  check_columns(release);
  std::fill(out.begin(), out.end(), 0.0);
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    if (channels_[i]) {
      channels_[i]->add_log_density(data[i], release[i], out);
    } else {
      add_to_pairs(data[i].values(), release[i].values(), out,
                   [](double x, double y) { return x == y ? 0 : log_of_zero; });
    }
  }
}

}  // namespace leaklab::noise
