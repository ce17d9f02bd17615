// Keeps a category with probability e^ε / (e^ε + k - 1), and else reports one of the other k - 1
// at random (Warner 1965). With many categories and a small ε, little of the column is left.
#include <leaklab/plugin.hpp>

#include "noise/channel.hpp"

namespace {

using namespace leaklab;

class Response : public noise::Channel {
 public:
  Response(double epsilon, std::size_t count)
      : epsilon_(epsilon),
        count_(count),
        log_kept_(-std::log1p(static_cast<double>(count - 1) * std::exp(-epsilon))) {}

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const auto values = release.add_like(data, data.values().size());
    const double kept = std::exp(log_kept_);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::size_t shift = random.uniform() < kept ? 0 : 1 + random.below(count_ - 1);
      values[row] = static_cast<double>((data.code(row) + shift) % count_);
    }
  }

  void add_log_density(const ColumnView& data, const ColumnView& release,
                       std::span<double> out) const override {
    noise::add_to_pairs(data.values(), release.values(), out,
                        [kept = log_kept_, changed = log_kept_ - epsilon_](double x, double y) {
                          return x == y ? kept : changed;
                        });
  }

 private:
  double epsilon_;
  std::size_t count_;
  double log_kept_;
};

class RandomizedResponse : public noise::Columnwise {
 public:
  static constexpr auto name = "randomized_response";
  static constexpr auto summary = "Sometimes replaces each category by another at random";

  void declare(Parameters& parameters) {
    parameters.add("epsilon", epsilon_, "Of the whole row, shared evenly among the columns")
        .positive();
  }

  void prepare(FrameView data, Context& /*context*/) {
    double categorical = 0;
    for (const ColumnView column : data) categorical += column.categorical() ? 1 : 0;
    if (categorical == 0) {
      throw BadInput("randomized response needs a categorical column; for numbers use \"laplace\"");
    }
    Channels channels(data.columns());
    for (std::size_t i = 0; i < data.columns(); ++i) {
      if (!data[i].categorical()) continue;
      channels[i] = std::make_unique<Response>(epsilon_ / categorical, data[i].level_count());
    }
    set_channels(std::move(channels));
  }

 private:
  double epsilon_ = 1;
};

}  // namespace

LEAKLAB_MECHANISM(RandomizedResponse)
