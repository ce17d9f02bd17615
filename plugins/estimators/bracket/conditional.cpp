// A good average for p(y|s) takes thousands of draws for each secret, so it is made in two levels:
// a rough one over a few draws for every row, which errs high, and its mean error, measured on a
// few hundred secrets whose many releases share one large pool of draws.
#include <array>

#include "backstop.hpp"
#include "exponentials.hpp"
#include "terms.hpp"

namespace leaklab::bracket {
namespace {

constexpr std::size_t rough_rows = 32;     // in a rough average, the origin included
constexpr std::size_t tasks_a_round = 16;  // only one thread may draw, so it draws for many tasks

double log_sum(std::span<const double> logs) {
  static constexpr std::array<double, rough_rows> unweighted{};
  std::array<float, rough_rows> terms{};
  const double top = scaled_exponentials(logs, unweighted.data(), -infinity, terms.data());
  return top + std::log(sum_of(terms));
}

// `copies` consecutive rows of X for each of those rows of `secret`.
Frame draw_alike(const Source& source, FrameView secret, std::span<const std::size_t> origins,
                 std::size_t copies, Context& context) {
  std::vector<std::size_t> repeated;
  for (const std::size_t origin : origins) repeated.insert(repeated.end(), copies, origin);
  return source.draw_given(take_rows(secret, repeated), context);
}

// The rough ln p(y|s) of each draw.
std::vector<double> rough_averages(const Cell& cell, const Draws& draws, Context& context) {
  constexpr std::size_t others = rough_rows - 1;
  constexpr std::size_t task_size = 256;
  std::vector<double> rough(draws.origins.size());
  for (std::size_t first = 0; first < rough.size(); first += task_size * tasks_a_round) {
    const std::size_t count = std::min(task_size * tasks_a_round, rough.size() - first);
    const Frame alike = draw_alike(cell.source, cell.secret,
                                   std::span(draws.origins).subspan(first, count), others, context);
    for_each_task((count - 1) / task_size + 1, context, [&](std::size_t task, Context& part) {
      std::array<double, rough_rows> logs{};
      for (std::size_t i = task * task_size; i < std::min(count, (task + 1) * task_size); ++i) {
        cell.mechanism.log_density(slice_rows(alike, i * others, others),
                                   slice_rows(draws.release, first + i, 1), logs, part);
        logs.back() = draws.sums[first + i].own;
        rough[first + i] = log_sum(logs) - log_of(rough_rows);
      }
    });
  }
  return rough;
}

// The rough ln p(y|s) of releases from the first rows of a pool, which share one secret.
std::vector<double> rough_averages(const Mechanism& mechanism, FrameView pool, FrameView release,
                                   Context& context) {
  std::vector<double> block(rough_rows * rough_rows);
  std::vector<double> rough;
  for (std::size_t first = 0; first < release.rows(); first += rough_rows) {
    mechanism.log_density(slice_rows(pool, first, rough_rows),
                          slice_rows(release, first, rough_rows), block, context);
    for (std::size_t i = 0; i < rough_rows; ++i) {
      const auto logs = std::span(block).subspan(i * rough_rows, rough_rows);
      rough.push_back(log_sum(logs) - log_of(rough_rows));
    }
  }
  return rough;
}

Terms corrections(const Cell& cell, const Draws& draws, Context& context) {
  const std::size_t total = draws.origins.size();
  const std::size_t secrets = std::min(total, std::max<std::size_t>(256, total / 512));
  const std::size_t releases = std::max<std::size_t>(1, total / secrets / rough_rows) * rough_rows;
  const std::size_t pool_rows = std::clamp<std::size_t>(total / 8, 256, 4096);
  const Backstop backstop(cell, draws.release, draws.sums, context);
  // The cell's own secrets would tie these terms to the rough ones.
  const Frame fresh = cell.source.draw(secrets, context).secret;
  const columns::Groups one_class = columns::one_group(pool_rows);
  std::vector<std::size_t> origins(releases);
  std::iota(origins.begin(), origins.end(), std::size_t{0});

  Terms terms{std::vector<double>(secrets * releases), std::vector<double>(secrets * releases),
              releases};
  for (std::size_t first = 0; first < secrets; first += tasks_a_round) {
    std::vector<Frame> pools;
    std::vector<Frame> outputs;
    for (std::size_t i = first; i < std::min(secrets, first + tasks_a_round); ++i) {
      pools.push_back(draw_alike(cell.source, fresh, {&i, 1}, pool_rows, context));
      outputs.push_back(apply_quietly(cell.mechanism, pools.back().view().head(releases), context));
    }
    for_each_task(pools.size(), context, [&](std::size_t task, Context& part) {
      // X varies less given S than overall, so fewer strata do.
      const Mixture mixture(cell.mechanism, pools[task], one_class,
                            std::max(draws.strata, first_strata) / 4);
      const auto sums = mixture.sums({origins, outputs[task]}, part);
      const auto rough = rough_averages(cell.mechanism, pools[task], outputs[task], part);
      for (std::size_t i = 0, slot = (first + task) * releases; i < releases; ++i, ++slot) {
        terms.upper[slot] = sums[i].with_origin - log_of(pool_rows) - rough[i];
        terms.lower[slot] =
            backstop.log_average(sums[i].without_origin, pool_rows - 1, outputs[task], i) -
            rough[i];
      }
    });
  }
  return terms;
}

}  // namespace

Levels conditional_terms(const Problem& problem, const Draws& draws, const Terms& utility,
                         Context& context) {
  const std::vector<double> rough = rough_averages(problem.cell, draws, context);
  Terms terms = utility;
  for (std::size_t i = 0; i < rough.size(); ++i) {
    const double blur = rough[i] - draws.sums[i].own;  // from ln p(y|x) to ln p(y|s)
    terms.lower[i] += blur;
    terms.upper[i] += blur;
  }
  terms.personal = terms.lower;
  return {std::move(terms), corrections(problem.cell, draws, context)};
}

}  // namespace leaklab::bracket
