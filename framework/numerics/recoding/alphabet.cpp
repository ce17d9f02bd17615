#include "recoding/alphabet.hpp"

#include <cmath>

#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::recoding {
namespace {

// Replaces each p(y, s) by ln p(y|s) - ln p(y), and gives p(y).
std::vector<double> to_pointwise(Matrix& joint, const std::vector<double>& secrets) {
  std::vector<double> outputs;
  for (std::size_t y = 0; y < joint.rows(); ++y) {
    const std::span row = joint[y];
    outputs.push_back(std::accumulate(row.begin(), row.end(), 0.0));
    for (std::size_t s = 0; s < row.size(); ++s) {
      if (row[s] > 0) row[s] = std::log(row[s] / outputs.back() / secrets[s]);
    }
  }
  return outputs;
}

Matrix joint_after(const Alphabet& alphabet, const Channel& channel) {
  Matrix joint;
  for (std::size_t x = 0; x < channel.size(); ++x) {
    for (const auto& [y, probability] : channel[x]) {
      while (y >= joint.rows()) joint.append(std::vector<double>(alphabet.secrets.size()));
      for (std::size_t s = 0; s < joint[y].size(); ++s) {
        joint[y][s] += alphabet.joint[x][s] * probability;
      }
    }
  }
  return joint;
}

}  // namespace

Alphabet alphabet_of(FrameView secret, FrameView data, std::size_t most_symbols,
                     const Context& context) {
  constexpr std::size_t most_classes = 256;
  constexpr std::size_t bins = 32;
  const std::size_t values = tally::distinct_rows(secret).count;
  // Numbers count as categories while each has some rows, as they do for `bracket`.
  const bool many_numbers =
      !tally::all_categorical(secret) && (values > most_classes || values * 10 > secret.rows());
  const Partition classes = partition(secret, many_numbers ? bins : most_classes);
  if (values > classes.boxes.size()) {
    context.warn("the fit sees the secret in " + std::to_string(classes.boxes.size()) +
                 " bins, and so a little less than it leaks");
  }
  std::vector<std::size_t> class_of(secret.rows());
  for (std::size_t s = 0; s < classes.boxes.size(); ++s) {
    for (const Row row : classes.boxes[s].rows) class_of[row] = s;
  }

  Alphabet alphabet;
  alphabet.partition = partition(data, most_symbols);
  alphabet.rows = static_cast<double>(data.rows());
  alphabet.continuous_secret = many_numbers;
  const auto share = [&](const Box& box) {
    return static_cast<double>(box.rows.size()) / alphabet.rows;
  };
  for (const Box& box : classes.boxes) alphabet.secrets.push_back(share(box));
  for (const Box& box : alphabet.partition.boxes) {
    alphabet.symbols.push_back(share(box));
    std::vector<double> joint(classes.boxes.size());
    for (const Row row : box.rows) ++joint[class_of[row]];
    for (double& count : joint) count /= alphabet.rows;
    alphabet.joint.append(joint);
  }
  const std::size_t distinct = tally::distinct_rows(data).count;
  if (distinct > alphabet.symbols.size()) {
    context.note("the " + std::to_string(distinct) + " different rows were first cut into " +
                 std::to_string(most_symbols) + " boxes (symbols)");
  }
  return alphabet;
}

Assessment assess(const Alphabet& alphabet, const Channel& channel, double margin) {
  Matrix pointwise = joint_after(alphabet, channel);
  const std::vector<double> outputs = to_pointwise(pointwise, alphabet.secrets);
  Assessment found;
  double chi_square = -1;      // of X and Y: one less than the outputs, if nothing is random
  double row_squares = 0;      // of a row's leakage, averaged over its possible releases
  double release_squares = 0;  // of one release's leakage
  for (std::size_t x = 0; x < channel.size(); ++x) {
    for (const auto& [y, probability] : channel[x]) {
      found.utility += alphabet.symbols[x] * probability * std::log(probability / outputs[y]);
      chi_square += alphabet.symbols[x] * probability * probability / outputs[y];
    }
    for (std::size_t s = 0; s < alphabet.secrets.size(); ++s) {
      double of_row = 0;
      for (const auto& [y, probability] : channel[x]) {
        of_row += probability * pointwise[y][s];
        release_squares += alphabet.joint[x][s] * probability * std::pow(pointwise[y][s], 2);
      }
      found.leakage += alphabet.joint[x][s] * of_row;
      row_squares += alphabet.joint[x][s] * of_row * of_row;
    }
  }
  found.guarded = found.leakage;
  if (margin == 0) return found;

  // Two samples' tables differ with twice the variance of one. To first order that moves the
  // leakage by a normal amount, and to second order it adds a chi-square over the rows.
  const auto variance = [&](double squares) {
    return std::max(0.0, squares - found.leakage * found.leakage) / alphabet.rows;
  };
  const double freedom =
      std::max(0.0, chi_square) * static_cast<double>(alphabet.secrets.size() - 1);
  const double bias = freedom / alphabet.rows;
  found.guarded += bias + margin * std::sqrt(2 * variance(row_squares) + 2 * bias / alphabet.rows);
  // Such a secret is checked by sampling and not by summation, which adds an error of its own.
  if (alphabet.continuous_secret)
    found.guarded += tally::z95 * std::sqrt(variance(release_squares));
  return found;
}

void declare_margin(Parameters& parameters, double& margin) {
  parameters
      .add("margin", margin, "Standard errors kept below the budget, since new rows leak more")
      .at_least(0)
      .at_most(100);
}

Metric metric_of_fit(std::string name, double value, std::string unit) {
  return {.name = std::move(name),
          .value = value,
          .unit = std::move(unit),
          .evidence = {.kind = Evidence::Kind::estimate, .law = Evidence::Law::table}};
}

void report(const Assessment& assessment, const Context& context) {
  context.metric(metric_of_fit("leakage", assessment.leakage, "nats"));
  context.metric(metric_of_fit("utility", assessment.utility, "nats"));
  if (assessment.utility < 1e-9) {
    context.warn("the release keeps nothing of the data at this budget and number of rows");
  }
}

}  // namespace leaklab::recoding
