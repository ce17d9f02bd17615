// Leakage and utility when (S, X) takes finitely many values: a sum over the outputs, or an
// integral over one noisy column.
#include <algorithm>
#include <cmath>

#include "columns/well_formed.hpp"
#include "tally/counts.hpp"
#include "truth/noise.hpp"
#include "truth/truth.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_terms = 4'000'000;
constexpr std::size_t most_noisy_atoms = 200;
constexpr double negligible_mass = 1e-9;

// I(row of `frame`; output), where `channel[output * atoms + atom]` is P(output | atom).
double information(FrameView frame, const std::vector<double>& weights,
                   const std::vector<double>& channel) {
  const std::size_t atoms = weights.size();
  const columns::Groups classes = tally::distinct_rows(frame);
  const std::vector<double> prior = tally::shares(classes, weights);
  double sum = 0;
  for (std::size_t first = 0; first < channel.size(); first += atoms) {
    std::vector<double> joint(classes.count);
    double output = 0;
    for (std::size_t atom = 0; atom < atoms; ++atom) {
      joint[classes.of_row[atom]] += weights[atom] * channel[first + atom];
      output += weights[atom] * channel[first + atom];
    }
    for (std::size_t i = 0; i < classes.count; ++i) {
      if (joint[i] > 0) sum += joint[i] * std::log(joint[i] / output / prior[i]);
    }
  }
  return sum;
}

Truth through_channel(const Atoms& law, const std::vector<double>& channel) {
  return {information(law.secret, law.probability, channel),
          information(law.data, law.probability, channel)};
}

Truth unchanged(const Atoms& law) {
  const auto [classes, outputs] = tally::distinct_rows(law.data);
  if (outputs * classes.size() > most_terms) return {};
  std::vector<double> channel(outputs * classes.size());
  for (std::size_t atom = 0; atom < classes.size(); ++atom) {
    channel[(classes[atom] * classes.size()) + atom] = 1;
  }
  return through_channel(law, channel);
}

Truth through_noise(const Atoms& law, const Noise& noise) {
  const auto secrets = tally::distinct_rows(law.secret).of_row;
  std::map<double, double> all;
  std::map<std::size_t, std::map<double, double>> by_secret;
  for (std::size_t atom = 0; atom < secrets.size(); ++atom) {
    if (law.probability[atom] == 0) continue;
    all[law.data[0][atom]] += law.probability[atom];
    by_secret[secrets[atom]][law.data[0][atom]] += law.probability[atom];
  }
  const double released = entropy_of_noisy_atoms(all, noise);
  Truth truth{released, released - entropy(noise)};
  for (auto& [secret, atoms] : by_secret) {
    double prior = 0;
    for (const auto& [value, weight] : atoms) prior += weight;
    for (auto& [value, weight] : atoms) weight /= prior;
    truth.leakage -= prior * entropy_of_noisy_atoms(atoms, noise);
  }
  return truth;
}

// Every combination of categories, and of the whole numbers in and around the released range.
std::optional<Frame> alphabet(FrameView release, std::size_t most_rows) {
  std::vector<std::pair<double, std::size_t>> ranges;
  double rows = 1;
  for (const ColumnView column : release) {
    if (column.type() == ColumnType::continuous) return std::nullopt;
    const auto [low, high] = std::ranges::minmax(column.values());
    const double margin = (3 * (high - low)) + 30;
    const double count = column.categorical() ? static_cast<double>(column.level_count())
                                              : high - low + 1 + (2 * margin);
    rows *= count;
    if (rows > static_cast<double>(most_rows)) return std::nullopt;
    ranges.emplace_back(column.categorical() ? 0 : low - margin, static_cast<std::size_t>(count));
  }
  Frame outputs;
  std::size_t period = 1;
  for (const auto& [first, count] : ranges) {
    const auto values =
        outputs.builder().add_like(release[outputs.columns()], static_cast<std::size_t>(rows));
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::size_t digit = row / period % count;
      values[row] = first + static_cast<double>(digit);
    }
    period *= count;
  }
  return outputs;
}

Truth by_summation(const Atoms& law, const Cell& cell, Context& context) {
  const std::size_t atoms = law.probability.size();
  const auto outputs = alphabet(cell.release, most_terms / atoms);
  if (!outputs) return {};
  std::vector<double> channel(outputs->rows() * atoms);
  cell.mechanism.log_density(law.data, *outputs, channel, context);
  std::vector<double> mass(atoms);
  for (std::size_t i = 0; i < channel.size(); ++i) {
    channel[i] = std::exp(channel[i]);
    mass[i % atoms] += channel[i];
  }
  const auto complete = [](double total) { return std::abs(total - 1) < negligible_mass; };
  return std::ranges::all_of(mass, complete) ? through_channel(law, channel) : Truth{};
}

}  // namespace

Truth discrete_truth(const Cell& cell, const std::vector<Noise>& noise, Context& context) {
  const Atoms law = cell.source.atoms(context);
  const std::size_t atoms = law.probability.size();
  if (atoms == 0 || law.secret.rows() != atoms || law.data.rows() != atoms) {
    throw std::runtime_error("the frames of the source's law differ in length");
  }
  // Such rows cannot be grouped.
  if (columns::invalid_column(law.secret) || columns::invalid_column(law.data)) return {};
  if (adds_nothing(noise)) return unchanged(law);
  if (noise.size() == 1 && atoms <= most_noisy_atoms) return through_noise(law, noise.front());
  return cell.mechanism.has(LEAKLAB_ABILITY_DENSITY) ? by_summation(law, cell, context) : Truth{};
}

}  // namespace leaklab::host
