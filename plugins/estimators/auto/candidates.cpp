#include "candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "information/lines.hpp"
#include "information/mixture.hpp"
#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kLeastWide = 8;       // columns on a side, from which `latent` is asked
constexpr std::size_t kMostModelled = 160;  // columns in all, for the methods that take them whole
constexpr std::size_t kMostNarrow = 32;
constexpr std::size_t kManyRows = 2000;
constexpr double kLeastFlowNats = 4;

// Whether there are few enough columns for neighbours to be near, and nearly every row shares its
// categories with `k` others. Rows that do not would make the value too high.
bool suits_neighbours(const Problem& problem, const Columns& categories, std::size_t k) {
  const std::size_t numbers = problem.columns() - categories.size();
  if (numbers < 1 || numbers > 4 || problem.columns() > 6 || problem.rows() < 3 * k) return false;
  if (categories.empty()) return true;
  std::size_t lonely = 0;
  for (const std::size_t count : joint_levels(categories).counts) lonely += count <= k ? count : 0;
  return lonely <= 3 + problem.rows() / 30;
}

class Survey {
 public:
  Survey(const std::vector<std::string>& allowed, const Problem& problem, const Question& question,
         Context& context)
      : allowed_(allowed), problem_(problem), question_(question), context_(context) {}

  std::vector<Finding> run(std::size_t most_learnt_rows) && {
    const Levels a = joint_levels(problem_.a);
    const Levels b = joint_levels(problem_.b);
    const Blocks& blocks = problem_.blocks();
    const std::size_t columns = problem_.columns();
    const bool pair = columns == 2;
    const bool has_category = std::ranges::any_of(problem_.both(), &Variable::categorical);
    if (pair || std::max(singleton_share(a, blocks), singleton_share(b, blocks)) < 0.5)
      add("counts");
    if (is_well_filled(a, b, blocks) && !findings_.empty()) return std::move(findings_);

    const bool label = is_label(a, blocks) || is_label(b, blocks);
    const bool number = is_one_number(problem_.a) || is_one_number(problem_.b);
    const bool wide = std::max(problem_.a.size(), problem_.b.size()) >= kLeastWide;
    if (wide && !label && !number) add("latent");
    const bool modelled =
        !(wide && label) && owners_of(problem_.both()).size() <= 2 * kMostModelled;
    const double copula = modelled && add("copula") ? findings_.back().value() : 0;
    // Of a pair with a number, bins are the noisier model.
    if (pair && std::ranges::any_of(problem_.both(), &Variable::continuous))
      std::ranges::reverse(findings_);
    const bool has_neighbours = add_neighbours(3);
    if (problem_.rows() >= 200) add_neighbours(16);
    if (pair && has_neighbours && (is_settled(copula) || problem_.rows() > most_learnt_rows)) {
      return std::move(findings_);
    }
    if (label) add("classifier");
    if (label && columns > kMostNarrow) add("latent", {{"styles", true}});
    if (number && !(pair && (label || has_category))) add("regression");
    // Those two find the few columns that matter by themselves.
    if (columns <= (label || number ? kMostNarrow : kMostModelled)) {
      add_flexible(pair && has_neighbours, label || number, copula);
    } else if (with_classes_first(problem_)) {
      add("mixture");
    }
    if (findings_.empty()) add("counts");
    return std::move(findings_);
  }

 private:
  std::optional<Finding> ask(const std::string& name, Settings settings = {}) {
    if (std::ranges::count(allowed_, name) == 0) return std::nullopt;
    context_.stop_if_cancelled();
    if (name != "ksg") settings.emplace_back("max_rows", problem_.rows());
    return consult(name, std::move(settings), question_, context_);
  }

  bool add(const std::string& name, Settings settings = {}) {
    std::optional<Finding> found = ask(name, std::move(settings));
    if (found) findings_.push_back(std::move(*found));
    return found.has_value();
  }

  // Few neighbours see fine detail, and many are less noisy.
  bool add_neighbours(std::size_t k) {
    Columns categories = problem_.both();
    std::erase_if(categories, [](const Variable* column) { return !column->categorical; });
    if (!suits_neighbours(problem_, categories, k)) return false;
    std::optional<Finding> found = ask("ksg", {{"k", k}, {"preprocess", "rank"}});
    if (!found) return false;
    found->fill_in();
    const double rows = real(problem_.rows());
    const double value = found->value();
    found->method = fmt::format("ksg (k = {}) on normal scores", k);
    found->warnings.clear();
    // Its spread on independent columns, and its bias either way on smooth laws.
    const double witnesses =
        std::sqrt(rows * tally::effective_count(problem_.blocks(), problem_.rows()));
    found->noise = 1.4 / std::sqrt(witnesses * real(k)) + 0.005 * std::abs(value);
    // Beside categories it reads high, by up to one over the rows that each combination has.
    if (!categories.empty()) found->noise += real(joint_levels(categories).size()) / rows;
    found->shortfall = 0.05 * std::max(value, 0.0);
    if (value > std::max(std::log(rows / real(k)) - 2, 1.0)) {
      found->leave_open("the value is near ln(rows), the most that neighbours can show");
    }
    findings_.push_back(std::move(*found));
    return true;
  }

  // Of two columns, bins and neighbours notice any dependence; on many rows, any beyond the
  // copula's.
  [[nodiscard]] bool is_settled(double copula) const {
    const bool many = problem_.rows() > kManyRows;
    return std::ranges::all_of(findings_, [&](const Finding& one) {
      return std::isfinite(one.shortfall) &&
             one.value() < std::max(3 * one.noise, many ? copula + 2 * one.noise : 0);
    });
  }

  void add_flexible(bool plain_pair, bool predicted, double copula) {
    // On many rows of two numbers, neighbours see all that a mixture would.
    const bool numbers = std::ranges::none_of(problem_.both(), &Variable::categorical);
    if (with_classes_first(problem_) ||
        (suits_mixture(problem_) && (!plain_pair || !numbers || problem_.rows() < 5000))) {
      add("mixture");
    }
    if (plain_pair) return;
    const auto holder = [&] {
      return findings_.empty() ? Finding{.terms = Terms(problem_.rows())}
                               : choose(findings_, *problem_.folds);
    };
    // On wider sides `latent` has looked for the columns that matter.
    if (problem_.columns() > 2 && problem_.columns() <= kMostNarrow)
      add("parts", {{"whole", false}});
    if (problem_.columns() > 2 && !predicted && suits_mixture(problem_) &&
        std::ranges::all_of(problem_.both(), &Variable::continuous)) {
      // Where rows are few or the dependence strong, a network that maps beats one that compares.
      const double best = holder().value();
      const bool bent = problem_.rows() <= kManyRows && best > 1.1 * copula + 0.03;
      const bool neural = problem_.columns() <= kMostNarrow && (bent || best > kLeastFlowNats);
      add("flow", {{"layers", neural ? 3 : 0}, {"steps", 2000}, {"mixture", false}});
    }
    // On many rows the critic is slow, so it must first show promise on a fifth of them.
    if (problem_.rows() > kManyRows) {
      const std::optional<Finding> pilot = ask("critic", {{"pilot", true}});
      if (!pilot || !shows_promise(*pilot, holder())) return;
    }
    add("critic");
  }

  const std::vector<std::string>& allowed_;
  const Problem& problem_;
  const Question& question_;
  Context& context_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<std::string> candidate_names() {
  std::vector<std::string> names = narrow_candidates();
  names.emplace_back("latent");
  return names;
}

std::vector<Finding> candidate_findings(const std::vector<std::string>& allowed,
                                        const Problem& problem, const Question& question,
                                        std::size_t most_learnt_rows, Context& context) {
  return Survey(allowed, problem, question, context).run(most_learnt_rows);
}

}  // namespace leaklab::information
