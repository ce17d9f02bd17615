#include "audit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include <leaklab/parallel.hpp>

#include "columns/transform.hpp"
#include "neural/kernels.hpp"

namespace leaklab::funnel {
namespace {

using neural::Features;
using neural::Row;
using Classes = std::vector<std::vector<Row>>;

// The work is quadratic in the rows.
constexpr std::size_t kMostDensityRows = 20'000;
constexpr std::size_t kMostNumericClasses = 32;
constexpr std::size_t kNoiseDraws = 40'000;
constexpr std::size_t kRowsPerTask = 256;

// None when the subject has a numeric column and many values; one a row when it has no columns.
Classes classes_of(FrameView subject, neural::Rows rows) {
  bool categorical = true;
  for (const ColumnView column : subject) categorical = categorical && column.categorical();
  std::map<std::vector<double>, std::vector<Row>> by_value;
  for (const Row row : rows.first(std::min(rows.size(), kMostDensityRows))) {
    std::vector<double> value;
    for (const ColumnView column : subject) value.push_back(column[row]);
    if (value.empty()) value.push_back(row);
    by_value[value].push_back(row);
    if (!categorical && by_value.size() > kMostNumericClasses) return {};
  }
  Classes classes;
  classes.reserve(by_value.size());
  for (auto& [value, members] : by_value) classes.push_back(std::move(members));
  return classes;
}

// The sum of each row's squared normal scores.
std::vector<double> remoteness_of(FrameView subject) {
  std::vector<double> sums(subject.rows());
  for (const ColumnView column : subject) {
    if (column.categorical()) continue;
    const std::vector<double> scores = columns::normal_scores(column.values());
    for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += scores[row] * scores[row];
  }
  return sums;
}

// The codes of the audited rows in the noise's units, unit by unit, with each class in one run.
struct Mixture {
  neural::Panel centres;
  std::vector<std::pair<std::size_t, std::size_t>> class_of_row;  // where its run starts and ends

  Mixture(const Features& code, const Classes& classes, const CodeNoise& noise) {
    std::vector<Row> rows;
    for (const auto& members : classes) {
      class_of_row.insert(class_of_row.end(), members.size(),
                          {rows.size(), rows.size() + members.size()});
      rows.insert(rows.end(), members.begin(), members.end());
    }
    centres = neural::Panel(code.width, rows.size());
    code.write(rows, centres.block());
    for (float& centre : std::span(centres[0], centres[code.width])) {
      centre = static_cast<float>(centre / noise.unit());
    }
  }

  std::size_t rows() const { return class_of_row.size(); }

  // ln p(y | s) - ln p(y) for a fresh release y of `row`.
  double draw_log_ratio(std::size_t row, const CodeNoise& noise, Random& random,
                        std::vector<float>& point, std::vector<float>& likelihoods) const {
    for (std::size_t k = 0; k < centres.units(); ++k) {
      point[k] = centres[k][row] + static_cast<float>(noise.draw(random) / noise.unit());
    }
    neural::kernels().noise_likelihoods(point.data(), centres, noise.power(), likelihoods.data());
    const auto sum = [&](std::size_t first, std::size_t last) {
      return std::reduce(likelihoods.data() + first, likelihoods.data() + last, 0.0);
    };
    const auto [first, last] = class_of_row[row];
    const double own = sum(first, last);
    const double all = sum(0, first) + own + sum(last, rows());
    return std::log(own / all * static_cast<double>(rows()) / static_cast<double>(last - first));
  }
};

// I(X;Y) is at most the mean divergence of p(y|x) from the bare noise, and bounds the leakage. So a
// small enough gain meets any budget, however noisy the audit.
double leakage_ceiling(const Encoder& encoder, const CodeNoise& noise) {
  double ceiling = 0;
  for (const double gain : encoder.gain) ceiling += std::pow(gain / noise.sigma, 2);
  return noise.laplace ? ceiling : ceiling / 2;
}

}  // namespace

Features scaled_release(const Encoder& encoder, Features code, const CodeNoise& noise,
                        Random& random) {
  for (std::size_t k = 0; k < code.width; ++k) {
    const double spread = std::hypot(encoder.gain[k], noise.sigma);
    for (std::size_t i = k; i < code.values.size(); i += code.width) {
      code.values[i] = static_cast<float>((code.values[i] + noise.draw(random)) / spread);
    }
  }
  return code;
}

Audit::Audit(const Settings& settings, FrameView subject, const Features& features,
             neural::Rows taught, neural::Rows held_out, std::uint64_t seed)
    : settings_(settings),
      subject_(features),
      taught_(taught),
      held_out_(held_out),
      classes_(classes_of(subject, held_out)),
      remoteness_(classes_.empty() ? remoteness_of(subject) : std::vector<double>()),
      seed_(seed) {}

Finding Audit::operator()(const Encoder& encoder, const Features& code,
                          const Context& context) const {
  Finding finding =
      classes_.empty() ? by_fresh_critic(encoder, code, context) : by_density(code, context);
  // Twice the ceiling leaves room for the error of the later check.
  finding.guarded = std::min(finding.guarded, 2 * leakage_ceiling(encoder, settings_.noise));
  return finding;
}

// The later check errs on its own, and then adds about two standard errors for its upper end.
double Audit::room(double own_variance, double variance_of_one_row) const {
  const double later_variance =
      variance_of_one_row / static_cast<double>(taught_.size() + held_out_.size());
  return settings_.margin *
         (std::sqrt(own_variance + later_variance) + 0.8 * std::sqrt(later_variance));
}

// The leakage under the held-out rows' own law, which in expectation is at least the population's.
Finding Audit::by_density(const Features& code, const Context& context) const {
  const Mixture mixture(code, classes_, settings_.noise);
  const std::size_t rows = mixture.rows();
  const std::size_t draws = std::min<std::size_t>(kNoiseDraws / rows, 32);
  std::vector<double> means(rows);
  std::vector<double> mean_squares(rows);
  parallel_for((rows + kRowsPerTask - 1) / kRowsPerTask, context.threads(), [&](std::size_t task) {
    context.stop_if_cancelled();
    Random random(seed_ + task);
    std::vector<float> point(code.width);
    std::vector<float> likelihoods(mixture.centres.stride());
    for (std::size_t row = task * kRowsPerTask; row < std::min(rows, (task + 1) * kRowsPerTask);
         ++row) {
      for (std::size_t draw = 0; draw < draws; ++draw) {
        const double ratio =
            mixture.draw_log_ratio(row, settings_.noise, random, point, likelihoods);
        means[row] += ratio / static_cast<double>(draws);
        mean_squares[row] += ratio * ratio / static_cast<double>(draws);
      }
    }
  });

  const auto count = static_cast<double>(rows);
  const double information = std::accumulate(means.begin(), means.end(), 0.0) / count;
  const auto variance = [&](double squares) {
    return std::max(squares / count - information * information, 0.0);
  };
  const double between_rows =
      variance(std::inner_product(means.begin(), means.end(), means.begin(), 0.0));
  const double of_one_draw =
      variance(std::accumulate(mean_squares.begin(), mean_squares.end(), 0.0));
  return {information, information + room(between_rows / count, of_one_draw)};
}

}  // namespace leaklab::funnel
