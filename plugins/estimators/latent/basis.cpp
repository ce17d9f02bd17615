#include "basis.hpp"

#include <algorithm>
#include <leaklab/parallel.hpp>
#include <numeric>

#include "information/factors.hpp"
#include "information/lines.hpp"
#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostLinked = 48;
constexpr std::size_t kMostExact = 1024;    // lines whose components are all found
constexpr std::size_t kMostIterated = 256;  // components of more lines than that
constexpr std::size_t kMostBentPairs = 2'000'000;

struct Screened {
  Columns owners;
  Factors factors;
  Matrix probes{};  // what the factors leave of each line, then the factors, then squares of both
  Line radii{};
  Line strengths{};  // of each line's link to the other side; positive if luck cannot explain it
};

Screened screened(const Columns& side, bool with_bends, Random& random) {
  Screened result{owners_of(side), factors_of(straightest_lines(side, random), random)};
  const Matrix& weighted = result.factors.weighted;
  result.probes = unexplained(weighted, result.factors.scores);
  for (std::size_t j = 0; j < weighted.rows(); ++j) {
    const std::span<double> line = result.probes[j];
    const double squares = linear::dot(line, line);
    const bool left = squares > 1e-4 * linear::dot(weighted[j], weighted[j]);
    const double scale = left ? std::sqrt(real(line.size()) / squares) : 0;
    for (double& value : line) value *= scale;
  }
  result.probes.append(result.factors.scores);
  result.radii = squared_lengths(result.probes);
  for (double& radius : result.radii) radius = std::sqrt(radius + 1e-12);
  for (std::size_t j = 0, straight = result.probes.rows(); with_bends && j < straight; ++j) {
    result.probes.append(bend_of(result.probes[j]));
  }
  return result;
}

// Finds each probe's closest on the other side, and tests that pair.
void link(Screened& a, Screened& b, const Blocks& blocks, const Context& context) {
  constexpr std::size_t kBand = 240;
  using Closest = std::vector<std::pair<double, std::size_t>>;
  const std::size_t bands = (a.probes.rows() + kBand - 1) / kBand;
  Closest of_a(a.probes.rows());
  std::vector<Closest> of_b(bands, Closest(b.probes.rows()));
  parallel_for(bands, context.threads(), [&](std::size_t band) {
    context.stop_if_cancelled();
    const std::size_t first = band * kBand;
    const std::size_t count = std::min(kBand, of_a.size() - first);
    const Matrix products =
        row_products(a.probes.block(first, 0, count, a.probes.columns()), b.probes);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < products.columns(); ++j) {
        of_a[first + i] = std::max(of_a[first + i], {std::abs(products[i][j]), j});
        of_b[band][j] = std::max(of_b[band][j], {std::abs(products[i][j]), first + i});
      }
    }
  });
  for (const Closest& band : of_b)
    std::ranges::transform(of_b[0], band, of_b[0].begin(), std::ranges::max);
  const double luck = -normal_quantile(0.01 / real(a.probes.rows() * b.probes.rows()));
  const auto test = [&](Screened& side, const Screened& other, const Closest& closest) {
    const std::size_t straight = side.owners.size() + side.factors.scores.rows();
    side.strengths.assign(straight, -HUGE_VAL);
    for (std::size_t j = 0; j < closest.size(); ++j) {
      if (closest[j].first < luck * std::sqrt(real(side.probes.columns()))) continue;
      const double seen =
          std::abs(agreement(side.probes[j], other.probes[closest[j].second], blocks));
      side.strengths[j % straight] = std::max(side.strengths[j % straight], seen - luck);
    }
    side.strengths.resize(side.owners.size());
  };
  test(a, b, of_a);
  test(b, a, of_b[0]);
}

// Adds what the orthonormal lines leave of another, unless that is next to nothing.
void extend(Matrix& lines, std::span<const double> line) {
  Matrix rest;
  rest.append(line);
  rest = unexplained(unexplained(std::move(rest), lines), lines);
  if (linear::dot(rest[0], rest[0]) > 1e-3 * real(line.size())) lines.append(standardised(rest[0]));
}

Basis basis_of(const Screened& side, std::size_t most, Random& random) {
  const Matrix& weighted = side.factors.weighted;
  Basis basis{
      .lines = side.factors.scores, .factors = side.factors.scores.rows(), .radii = side.radii};
  Rows order(side.owners.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t j) { return side.strengths[j]; });
  for (const std::size_t j : std::span(order).first(std::min(order.size(), kMostLinked))) {
    if (side.strengths[j] <= 0) break;
    extend(basis.lines, side.probes[j]);
    if (std::ranges::count(basis.linked, side.owners[j]) == 0)
      basis.linked.push_back(side.owners[j]);
  }
  basis.leading = basis.lines.rows();
  const bool exact = weighted.rows() <= kMostExact;
  const std::size_t wanted =
      std::min(most - std::min(most, basis.leading), exact ? most : kMostIterated);
  const Matrix rest = unexplained(weighted, basis.lines);
  const Spectrum found = leading_components(rest, exact ? rest.rows() : wanted, random);
  // Lines have a variance of at least 1, so anything less is rounding error.
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(found.values, [](double variance) { return variance > 1e-7; }));
  const bool exhausted = count < wanted || (exact && count + basis.leading + 1 < rest.columns());
  basis.rank = exhausted ? basis.leading + count : weighted.rows();
  basis.lines.append(component_scores(rest, found, std::min(count, wanted)));
  return basis;
}

}  // namespace

Matrix straightest_lines(const Columns& side, Random& random) {
  const std::vector<Form> forms = forms_of(side);
  Matrix lines = lines_of(side, forms.front());
  if (forms.size() == 1 || lines.rows() == 0) return lines;
  Matrix values = lines_of(side, Form::values);
  const std::uint64_t seed = random.bits();
  const auto held = [&](const Matrix& form) {
    Random same(seed);
    const Line variances =
        leading_components(form, std::min<std::size_t>(16, form.rows() / 2 + 1), same).values;
    return std::accumulate(variances.begin(), variances.end(), 0.0);
  };
  // A few long rows would make large components too.
  const Line radii = squared_lengths(values);
  const bool even = std::ranges::max(radii) < 20 * mean(radii);
  return even && held(values) > 1.002 * held(lines) ? values : lines;
}

double agreement(std::span<const double> left, std::span<const double> right,
                 const Blocks& blocks) {
  Line products(left.size());
  std::ranges::transform(left, right, products.begin(), std::multiplies<>());
  return mean(products) / (tally::mean_error(products, blocks).error + 1e-300);
}

std::pair<Basis, Basis> bases_of(const Problem& problem, Context& context) {
  const std::size_t a_size = owners_of(problem.a).size();
  const std::size_t b_size = owners_of(problem.b).size();
  if (a_size == 0 || b_size == 0) throw Skipped("latent finds no common category on a side");
  const bool with_bends = a_size * b_size <= kMostBentPairs;
  Screened a = screened(problem.a, with_bends, context.random());
  Screened b = screened(problem.b, with_bends, context.random());
  link(a, b, problem.blocks(), context);
  // Both together leave the rows of a fold's fit a quarter to spare.
  const std::size_t room = problem.rows() * 3 / 5;
  const auto share = [&](std::size_t other) { return room - std::min(other, room / 2); };
  Basis first = basis_of(a, share(b_size), context.random());
  return {std::move(first), basis_of(b, share(a_size), context.random())};
}

}  // namespace leaklab::information
