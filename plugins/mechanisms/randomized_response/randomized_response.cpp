// Keeps a category with probability e^ε / (e^ε + k - 1), and else reports one of the other k - 1
// at random (Warner 1965), drawn exactly. With many categories and a small ε, little is left.
#include <leaklab/plugin.hpp>

#include <set>
#include <unordered_map>

#include "exact/samplers.hpp"
#include "noise/channel.hpp"

namespace {

using namespace leaklab;
using Names = std::vector<std::string>;

class Response : public noise::Channel {
 public:
  Response(double epsilon, Names categories)
      : epsilon_(epsilon),
        categories_(std::move(categories)),
        blind_(blind_share(epsilon, static_cast<double>(categories_.size()))) {
    for (std::size_t i = 0; i < categories_.size(); ++i) codes_.emplace(categories_[i], i);
  }

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const std::vector<double> truths = recoded(data);
    const auto values = release.add_categorical(data.name(), truths.size(), categories_);
    // Rejection takes up to a draw for each category.
    constexpr std::size_t few = 64;
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = categories_.size() <= few ? by_rejection(truths[row], random)
                                              : by_one_coin(truths[row], random);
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

  // How often to answer uniformly, the truth included: k / (k + e^ε - 1). It is raised by far more
  // than its rounding error, which can only lower ε.
  static exact::Dyadic blind_share(double epsilon, double count) {
    const double share = count / (count + std::expm1(epsilon)) * (1 + 0x1p-46);
    return exact::Dyadic::of(std::clamp(share, 1e-280, 1.0));
  }

  double any_answer(Random& random) const {
    return static_cast<double>(random.below(categories_.size()));
  }

  double by_rejection(double truth, Random& random) const {
    const auto rate = exact::Dyadic::of(epsilon_);
    double answer = any_answer(random);
    while (truth != unlisted && answer != truth && !exact::exp_coin(rate, random)) {
      answer = any_answer(random);
    }
    return answer;
  }

  double by_one_coin(double truth, Random& random) const {
    const bool blind =
        truth == unlisted || blind_.exponent > 0 ||
        (exact::coin(blind_.fraction, 1, random) && exact::all_bits_zero(-blind_.exponent, random));
    return blind ? any_answer(random) : truth;
  }

  double code_of(const ColumnView& data, std::size_t level) const {
    const auto found = codes_.find(data.raw().levels[level]);
    return found == codes_.end() ? unlisted : static_cast<double>(found->second);
  }

  // Looks up each level or each row, whichever are fewer.
  std::vector<double> recoded(const ColumnView& data) const {
    std::vector<double> codes(data.values().size());
    std::vector<double> by_level(data.level_count() <= codes.size() ? data.level_count() : 0);
    for (std::size_t level = 0; level < by_level.size(); ++level)
      by_level[level] = code_of(data, level);
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const std::size_t level = data.code(row);
      if (level >= data.level_count()) throw std::out_of_range("a code of no category");
      codes[row] = by_level.empty() ? code_of(data, level) : by_level[level];
    }
    return codes;
  }

  double epsilon_;
  Names categories_;
  exact::Dyadic blind_;
  std::unordered_map<std::string_view, std::size_t> codes_;  // its keys point into `categories_`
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
      throw BadInput(
          R"(randomized response needs a categorical column; for numbers use "laplace", )"
          R"(or make them "categorical" in the source's "types")");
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
      throw BadInput(R"("categories" names ")" + column +
                     R"(", which is no categorical column; see the source's "types")");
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
