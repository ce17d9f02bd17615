// Each column of X is a candidate's score, and Y names one candidate, chosen with probability
// proportional to exp(epsilon · score / (2 sensitivity)) (McSherry and Talwar 2007). Scores go on a
// fine grid and the choice is exact. How long it takes depends on the scores.
#include <leaklab/plugin.hpp>

#include "exact/samplers.hpp"
#include "noise/request.hpp"

namespace {

using namespace leaklab;

constexpr int resolution_bits = 20;  // the grid has about 2^20 steps to one sensitivity

using Losses = std::vector<std::int64_t>;  // of one row, by candidate

class Exponential {
 public:
  static constexpr auto name = "exponential";
  static constexpr auto summary = "Privately names the column with the highest score";

  void declare(Parameters& parameters) {
    parameters.add("epsilon", epsilon_, "The epsilon of the choice").positive();
    parameters
        .add("sensitivity", sensitivity_,
             "The most that any score differs between neighbours; 1 unless set")
        .at_least(1e-100)
        .at_most(1e100);
    parameters.add("bounds", bounds_,
                   "In place of `sensitivity`: [low, high] by column. Scores are clamped, and the "
                   "claim covers any two rows");
  }

  void start(Context& /*context*/) const {
    if (sensitivity_ && bounds_)
      throw BadInput(R"(set either "sensitivity" or "bounds", not both)");
  }

  void prepare(FrameView data, Context& /*context*/) {
    columns_ = noise::columns_of(data, bounds_);
    double reach = bounds_ ? 0 : sensitivity_.value_or(1);
    for (const noise::Column& column : columns_) {
      if (!column.numeric()) {
        throw BadInput("column \"" + column.name + "\" holds categories, not scores");
      }
      if (column.bounds) reach = std::max(reach, column.bounds->width());
    }
    // Dividing by a power of two is exact, so it cannot move neighbours further apart.
    grid_ = exact::Grid(std::ldexp(1.0, std::ilogb(reach) - resolution_bits));
    double steps = std::ceil(reach / grid_.spacing());
    for (const noise::Column& column : columns_) {
      if (!column.bounds) continue;
      const auto width = step_of(column.bounds->high, column) - step_of(column.bounds->low, column);
      steps = std::max(steps, static_cast<double>(width));
    }
    rate_ = exact::divide_down(epsilon_, 2 * steps);
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    const auto choices = release.add_categorical("choice", data.rows(), data.names());
    std::vector<Losses> block;
    for (std::size_t first = 0; first < data.rows(); first += block.size()) {
      read_block(data, first, block);
      for (std::size_t j = 0; j < block.size(); ++j) {
        choices[first + j] = static_cast<double>(exact::choose(block[j], rate_, context.random()));
      }
    }
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& /*context*/) const {
    const auto log_weight = [&](std::int64_t loss) { return -rate_ * static_cast<double>(loss); };
    std::vector<Losses> block;
    std::vector<double> log_totals;
    for (std::size_t first = 0; first < data.rows(); first += block.size()) {
      read_block(data, first, block);
      log_totals.clear();
      for (Losses& losses : block) {
        const std::int64_t least = std::ranges::min(losses);
        double total = 0;
        for (std::int64_t& loss : losses) total += std::exp(log_weight(loss -= least));
        log_totals.push_back(std::log(total));
      }
      for (std::size_t i = 0; i < release.rows(); ++i) {
        const std::size_t chosen = release[0].code(i);
        for (std::size_t j = 0; j < block.size(); ++j) {
          out[(i * data.rows()) + first + j] = log_weight(block[j].at(chosen)) - log_totals[j];
        }
      }
    }
  }

  Claim claim(Context& /*context*/) const {
    return {.epsilon = epsilon_,
            .neighbours = bounds_ ? Claim::Neighbours::any : Claim::Neighbours::max,
            .sensitivity = bounds_ ? 0 : sensitivity_.value_or(1),
            .exact = true};
  }

 private:
  std::int64_t step_of(double score, const noise::Column& column) const {
    const double clamped = column.bounds ? column.bounds->clamp(score) : score;
    if (!grid_.holds(clamped)) throw BadInput("a score is over 1e12 times the sensitivity");
    return grid_.step_of(clamped);
  }

  // The losses of some rows from `first` on. One row alone would miss the cache at each column.
  void read_block(FrameView data, std::size_t first, std::vector<Losses>& block) const {
    constexpr std::size_t block_rows = 32;
    if (columns_.empty() || data.columns() != columns_.size()) {
      throw std::invalid_argument("the mechanism was not prepared for these columns");
    }
    block.resize(std::min(block_rows, data.rows() - first), Losses(columns_.size()));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto scores = data[i].values().subspan(first);
      for (std::size_t j = 0; j < block.size(); ++j) block[j][i] = -step_of(scores[j], columns_[i]);
    }
  }

  double epsilon_ = 1;
  std::optional<double> sensitivity_;
  std::optional<noise::BoundsByName> bounds_;
  std::vector<noise::Column> columns_;
  exact::Grid grid_;
  double rate_ = 0;
};

}  // namespace

LEAKLAB_MECHANISM(Exponential)
