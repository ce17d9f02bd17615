// Keeps a category with probability e^ε / (e^ε + k - 1), and else reports one of the other k - 1
// at random (Warner 1965), drawn exactly. With many categories and a small ε, little is left.
#include <leaklab/plugin.hpp>

#include <set>

#include "exact/samplers.hpp"
#include "noise/channel.hpp"

namespace {

using namespace leaklab;
using Names = std::vector<std::string>;

class Response : public noise::Channel {
 public:
  Response(double epsilon, Names categories)
      : epsilon_(epsilon), categories_(std::move(categories)) {
    for (std::size_t i = 0; i < categories_.size(); ++i) codes_.emplace(categories_[i], i);
  }

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const std::vector<double> truths = recoded(data);
    const auto values = release.add_categorical(data.name(), truths.size(), categories_);
    const auto rate = exact::Dyadic::of(epsilon_);
    for (std::size_t row = 0; row < values.size(); ++row) {
      do {
        values[row] = static_cast<double>(random.below(categories_.size()));
      } while (truths[row] != unlisted && values[row] != truths[row] &&
               !exact::exp_coin(rate, random));
    }
  }

  void add_log_density(const ColumnView& data, const ColumnView& release,
                       std::span<double> out) const override {
    const auto count = static_cast<double>(categories_.size());
    const double kept = -std::log1p((count - 1) * std::exp(-epsilon_));
    noise::add_to_pairs(
        recoded(data), release.values(), out,
        [kept, changed = kept - epsilon_, uniform = -std::log(count)](double x, double y) {
          const double other = x == unlisted ? uniform : changed;
          return x == y ? kept : other;
        });
  }

 private:
  // Such a value gets a uniform answer: a mixture of the listed ones', so within the same ε.
  static constexpr double unlisted = -1;

  std::vector<double> recoded(const ColumnView& data) const {
    std::vector<double> by_level(data.level_count(), unlisted);
    for (std::size_t level = 0; level < by_level.size(); ++level) {
      const auto found = codes_.find(data.level(level));
      if (found != codes_.end()) by_level[level] = static_cast<double>(found->second);
    }
    std::vector<double> codes(data.values().size());
    for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = by_level.at(data.code(row));
    return codes;
  }

  double epsilon_;
  Names categories_;
  std::map<std::string, std::size_t> codes_;
};

class RandomizedResponse : public noise::Columnwise {
 public:
  static constexpr auto name = "randomized_response";
  static constexpr auto summary = "Sometimes replaces each category by another at random";

  void declare(Parameters& parameters) {
    parameters.add("epsilon", epsilon_, "Of the whole row, shared evenly among the columns")
        .positive();
    parameters.add("categories", categories_,
                   "The possible answers by column, in place of those in the data. Any other value "
                   "gets a random answer");
  }

  void prepare(FrameView data, Context& /*context*/) {
    double categorical = 0;
    for (const ColumnView column : data) categorical += column.categorical() ? 1 : 0;
    if (categorical == 0) {
      throw BadInput("randomized response needs a categorical column; for numbers use \"laplace\"");
    }
    check_names(data);
    noise::Channels channels(data.columns());
    for (std::size_t i = 0; i < data.columns(); ++i) {
      if (!data[i].categorical()) continue;
      channels[i] = std::make_unique<Response>(exact::divide_down(epsilon_, categorical),
                                               categories_of(data[i]));
    }
    set_channels(std::move(channels), data.names());
  }

  Claim claim(Context& /*context*/) const {
    require_all_touched();
    return {.epsilon = epsilon_, .exact = true, .from_data = !categories_};
  }

 private:
  void check_names(FrameView data) const {
    if (!categories_) return;
    for (const auto& [column, listed] : *categories_) {
      const auto index = data.find(column);
      if (index && data[*index].categorical()) continue;
      throw BadInput(R"("categories" names ")" + column + "\", which is no categorical column");
    }
  }

  Names categories_of(const ColumnView& column) const {
    if (!categories_) return column.levels();
    const auto found = categories_->find(column.name());
    const Names listed = found == categories_->end() ? Names() : found->second;
    if (listed.empty() || std::set(listed.begin(), listed.end()).size() < listed.size()) {
      throw BadInput(R"("categories" must list the answers of ")" + column.name() +
                     "\", each once");
    }
    return listed;
  }

  double epsilon_ = 1;
  std::optional<std::map<std::string, Names>> categories_;
};

}  // namespace

LEAKLAB_MECHANISM(RandomizedResponse)
