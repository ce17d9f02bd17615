#include "information/mixture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <leaklab/parallel.hpp>
#include <numeric>

#include "information/ellipse.hpp"
#include "information/gaussian_mixture.hpp"
#include "information/lines.hpp"
#include "information/method.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostComponents = 30;
constexpr std::size_t kMostWeights = 30'000;  // of all covariances together, if that leaves 6

Levels with_rare_pooled(const Levels& levels) {
  Line codes(levels.size(), -1);
  for (const std::size_t level : common_levels(levels, 64, 3)) codes[level] = real(level);
  return levels_of(levels.by_row([&](std::size_t level) { return codes[level]; }));
}

struct Sides {
  Sides(const Problem& problem, Form form) : points{Matrix(0, problem.rows())} {
    a = add(problem.a, form);
    b = add(problem.b, form);
  }

  [[nodiscard]] Terms log_ratios(const Mixture& mixture) const {
    Terms terms = mixture.beliefs(points).log_densities;
    for (const Margin& side : {a, b}) {
      std::ranges::transform(terms, mixture.beliefs(points, side).log_densities, terms.begin(),
                             std::minus<>());
    }
    return terms;
  }

  // The ratio is the sum over components of their own, times p(k | a) p(k | b) / p(k).
  [[nodiscard]] std::vector<Critic> critics(const Mixture& mixture, std::size_t first,
                                            std::size_t count, double most_nats) const {
    Rows rows(count);
    std::iota(rows.begin(), rows.end(), first);
    const Points block = points.at(rows);
    const Matrix by_a = mixture.beliefs(block, a).shares;
    const Matrix by_b = mixture.beliefs(block, b).shares;
    std::vector<Critic> parts;
    for (const Component& part : mixture.components) {
      Critic critic =
          Ellipse(part.centred(block.lines), a.lines, part.covariance).critic(0, count, most_nats);
      for (std::size_t row = 0; row < count; ++row) {
        const auto weigh = [&](float& offset, const Matrix& shares) {
          const double share = shares[parts.size()][row];
          offset = share > 0 ? offset + static_cast<float>(std::log(share / std::sqrt(part.weight)))
                             : -1e6F;
        };
        weigh(critic.a.offsets[row], by_a);
        weigh(critic.b.offsets[row], by_b);
      }
      parts.push_back(std::move(critic));
    }
    return parts;
  }

  Points points;
  Margin a{};
  Margin b{};
  double stretch = 0;  // turns a likelihood of these lines into one of the columns' own values

 private:
  Margin add(const Columns& side, Form form) {
    Margin margin{points.lines.rows(), 0, points.categories.size(), 0};
    for (const Variable* column : side) {
      if (column->categorical) {
        points.categories.push_back(with_rare_pooled(column->levels));
        ++margin.categories;
        continue;
      }
      const bool by_value = form == Form::values && column->measured();
      points.lines.append(by_value ? column->values : column->scores);
      if (by_value) {
        stretch += mean(surprises(column->values, 1e-4)) - mean(normal_surprises(column->scores));
      }
      ++margin.lines;
    }
    return margin;
  }
};

std::size_t numbers_of(const Problem& problem) {
  return static_cast<std::size_t>(
      std::ranges::count(problem.both(), false, &Variable::categorical));
}

struct Trial {
  Sides sides;
  Points training;
  Points validation;
  Search search = start_search(training, validation);
};

// Both forms of the columns get a few components, and the likelier goes on.
Trial best_mixture(const Problem& problem, std::size_t numbers, Context& context) {
  const std::size_t most_rows = std::max<std::size_t>(3000, 100 * numbers);
  Rows training = problem.folds->others(0);
  Rows validation = problem.folds->held_out(0);
  training.resize(std::min(training.size(), most_rows));
  validation.resize(std::min(validation.size(), most_rows));
  need_rows("mixture", training.size(), numbers + 3);
  std::vector<Trial> trials;
  for (const Form form : forms_of(problem.both())) {
    const Sides sides(problem, form);
    Trial trial{sides, sides.points.at(training), sides.points.at(validation)};
    // Clusters would have shown in the ranks too.
    trial.search.finished = !trials.empty() && trials[0].search.mixture.components.size() == 1;
    continue_search(trial.search, trial.training, trial.validation, 4, context);
    trials.push_back(std::move(trial));
  }
  Trial& best = *std::ranges::max_element(
      trials, {}, [](const Trial& one) { return one.search.likelihood + one.sides.stretch; });
  const std::size_t most =
      std::clamp<std::size_t>(kMostWeights / (numbers * numbers + 1), 6, kMostComponents);
  continue_search(best.search, best.training, best.validation, most, context);
  return std::move(best);
}

}  // namespace

bool suits_mixture(const Problem& problem) {
  return problem.rows() >= std::max<std::size_t>(50, 10 * numbers_of(problem));
}

std::optional<Problem> with_classes_first(const Problem& problem) {
  constexpr std::size_t kManyColumns = 8;
  for (const Problem& sides : {problem, Problem{problem.b, problem.a, problem.folds}}) {
    const bool coded = is_one_number(sides.a) && sides.b.size() > 1 &&
                       4 * sides.a[0]->levels.size() <= problem.rows();
    if (!coded && !std::ranges::all_of(sides.a, &Variable::categorical)) continue;
    const bool many = sides.a.size() == 1 && sides.b.size() >= kManyColumns;
    if (!many && std::ranges::all_of(sides.b, &Variable::categorical)) continue;
    const Levels levels = joint_levels(sides.a);
    if (levels.size() > kMostIndicators && singleton_share(levels, problem.blocks()) < 0.5)
      return sides;
  }
  return std::nullopt;
}

Finding mixture_finding(const Problem& problem, Context& context) {
  const std::size_t numbers = numbers_of(problem);
  const Trial best = best_mixture(problem, numbers, context);
  const Sides& sides = best.sides;
  const Mixture whole = best.search.mixture.refitted(sides.points, 15);
  const Terms fitted = sides.log_ratios(whole);

  const Folds& folds = *problem.folds;
  Finding found{
      .method = fmt::format("mixture of {} component{}", whole.components.size(),
                            whole.components.size() > 1 ? "s" : ""),
      .terms = Terms(problem.rows()),
      .noise = null_spread(real((sides.a.lines * sides.b.lines + 1) * whole.components.size()),
                           problem.rows() - numbers - 1)};
  Line flattered(folds.count());
  parallel_for(folds.count(), context.threads(), [&](std::size_t fold) {
    const Rows others = folds.others(fold);
    const Terms terms = sides.log_ratios(whole.refitted(sides.points.at(others), 6));
    for (const std::size_t row : folds.held_out(fold)) found.terms[row] = terms[row];
    flattered[fold] = mean(at(terms, others));
  });

  const Checked check = checked(fitted, [&](std::size_t first, std::size_t count, double nats) {
    return sides.critics(whole, first, count, nats);
  });
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    found.terms[row] += check.terms[row] - fitted[row];
  }
  found.shortfall = 0.05 * std::max(found.value(), 0.0);
  found.regain_ratio(mean(flattered) + mean(check.terms) - mean(fitted), folds.blocks());
  check.qualify(found);
  return found;
}

}  // namespace leaklab::information
