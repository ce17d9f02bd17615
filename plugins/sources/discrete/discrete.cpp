// Draws (S, X) from a table of probabilities, a row for each secret and a column for each value of
// the data. I(S;X) = H(S) + H(X) - H(S, X).
#include <leaklab/plugin.hpp>
#include <numeric>
#include <set>

#include "tally/counts.hpp"

namespace {

using namespace leaklab;
using Labels = std::vector<std::string>;

// Picks an index in proportion to its weight, from the running sums of the weights.
std::size_t pick(const std::vector<double>& running, Random& random) {
  const auto found = std::ranges::lower_bound(running, random.uniform() * running.back());
  return static_cast<std::size_t>(found - running.begin());
}

Labels checked_labels(const std::string& key, Labels labels, std::size_t count) {
  if (labels.empty()) {
    for (std::size_t i = 0; i < count; ++i) labels.push_back(std::to_string(i));
  }
  if (labels.size() != count || std::set(labels.begin(), labels.end()).size() != count) {
    throw BadInput("\"" + key + "\" needs " + std::to_string(count) + " different names");
  }
  return labels;
}

class Discrete {
 public:
  static constexpr auto name = "discrete";
  static constexpr auto summary = "Secret and data drawn from a table of joint probabilities";

  void declare(Parameters& parameters) {
    parameters.add("joint", joint_, "P(S, X): a row for each secret, a column for each value of X")
        .at_least(0)
        .at_most(1)
        .required();
    parameters.add("secret_levels", secret_levels_, "Names of the rows; 0, 1, ... unless set");
    parameters.add("data_levels", data_levels_, "Names of the columns; 0, 1, ... unless set");
    parameters.add("values", values_,
                   "In place of `data_levels`: a number for each column, which makes X numeric");
  }

  void start(Context& /*context*/) {
    normalise();
    const std::size_t width = joint_.front().size();
    if (!values_.empty()) {
      if (!data_levels_.empty()) {
        throw BadInput("set either \"values\" or \"data_levels\", not both");
      }
      if (values_.size() != width || std::set(values_.begin(), values_.end()).size() != width) {
        throw BadInput("\"values\" needs " + std::to_string(width) + " different numbers");
      }
    }
    secret_levels_ = checked_labels("secret_levels", secret_levels_, joint_.size());
    data_levels_ = checked_labels("data_levels", data_levels_, width);
    for (auto row : joint_) {
      std::partial_sum(row.begin(), row.end(), row.begin());
      running_secret_.push_back(row.back());
      running_data_.push_back(std::move(row));
    }
    std::partial_sum(running_secret_.begin(), running_secret_.end(), running_secret_.begin());
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    const auto secret = sample.secret.add_categorical("s", rows, secret_levels_);
    const auto data = add_data(sample.data, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t drawn = pick(running_secret_, context.random());
      secret[row] = static_cast<double>(drawn);
      data[row] = value_of(pick(running_data_[drawn], context.random()));
    }
  }

  void draw_given(FrameView secret, const FrameBuilder& data, Context& context) const {
    if (secret.columns() != 1 || secret[0].levels() != secret_levels_) {
      throw BadInput("the secret must be one column with this source's categories");
    }
    const auto values = add_data(data, secret.rows());
    for (std::size_t row = 0; row < secret.rows(); ++row) {
      const auto& running = running_data_[secret[0].code(row)];
      if (running.back() == 0) throw BadInput("a secret of probability 0 has no law of X");
      values[row] = value_of(pick(running, context.random()));
    }
  }

  double information() const {
    const Atoms law = atoms();
    return tally::information(tally::distinct_rows(law.secret), tally::distinct_rows(law.data),
                              law.probability);
  }

  Atoms atoms() const {
    Atoms law;
    std::vector<double> secret;
    std::vector<double> data;
    for (std::size_t s = 0; s < joint_.size(); ++s) {
      for (std::size_t x = 0; x < joint_[s].size(); ++x) {
        if (joint_[s][x] == 0) continue;
        secret.push_back(static_cast<double>(s));
        data.push_back(value_of(x));
        law.probability.push_back(joint_[s][x]);
      }
    }
    law.secret.add("s", secret, ColumnType::categorical, secret_levels_);
    std::ranges::copy(data, add_data(law.data.builder(), data.size()).begin());
    return law;
  }

 private:
  void normalise() {
    constexpr double rounding = 0.002;  // lets a third be written as 0.333
    double total = 0;
    for (const auto& row : joint_) {
      if (row.size() != joint_.front().size()) {
        throw BadInput("the rows of \"joint\" must be equally long");
      }
      total = std::accumulate(row.begin(), row.end(), total);
    }
    if (std::abs(total - 1) > rounding) {
      throw BadInput("\"joint\" must sum to 1 over all its cells, not " + std::to_string(total));
    }
    for (auto& row : joint_) {
      for (double& probability : row) probability /= total;
    }
  }

  std::span<double> add_data(const FrameBuilder& data, std::size_t rows) const {
    return values_.empty() ? data.add_categorical("x", rows, data_levels_) : data.add("x", rows);
  }

  double value_of(std::size_t column) const {
    return values_.empty() ? static_cast<double>(column) : values_[column];
  }

  std::vector<std::vector<double>> joint_;
  Labels secret_levels_;
  Labels data_levels_;
  std::vector<double> values_;
  std::vector<double> running_secret_;
  std::vector<std::vector<double>> running_data_;
};

}  // namespace

LEAKLAB_SOURCE(Discrete)
