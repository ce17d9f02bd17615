// Splits a problem into smaller ones, gives each to `auto`, and adds the answers.
//
// By columns: tests on each pair find groups that are linked to no other, whose information adds.
// By rows: with Z the categories and heavy ties (such as zeros) of A, and W those of B,
//
//   I(A;B) ≥ I(Z;W) + Σ p(z, w) I(A;B | z, w),
//
// and within such a stratum the columns are often continuous again.
//
// It reads high if groups are independent in pairs of columns but not jointly, and low by what only
// three or more columns show together.
#include <fmt/format.h>

#include <leaklab/plugin.hpp>

#include <algorithm>
#include <set>

#include "columns/gaps.hpp"
#include "information/links.hpp"
#include "information/method.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kLeastStratum = 100;
constexpr std::size_t kMostStrata = 25;

Levels discrete_part(const Columns& side) {
  const std::size_t rows = side.front()->rows();
  Levels part{std::vector<std::uint32_t>(rows), {rows}};
  for (const Variable* column : side) {
    const Levels& levels = column->levels;
    if (column->categorical) {
      part = crossed(part, levels);
    } else if (column->largest_tie > rows / 20 && levels.size() > rows / 20) {
      const auto tied = [&](std::size_t i) { return levels.counts[i] == column->largest_tie; };
      part = crossed(part, levels_of(levels.by_row(tied)));
    }
  }
  return part;
}

using Names = std::vector<std::string>;

Names quick_candidates() { return {"counts", "copula", "ksg"}; }

// Of findings from independent parts of the data.
class Sum {
 public:
  explicit Sum(std::size_t rows) : sum_{.terms = Terms(rows)} {}

  // `part` is of these rows.
  void add(const std::optional<Finding>& part, const Rows& rows) {
    if (!part) return;
    const double share = real(rows.size()) / real(sum_.terms.size());
    for (std::size_t i = 0; i < rows.size(); ++i) sum_.terms[rows[i]] += part->terms[i];
    sum_.correction += share * part->correction;
    sum_.noise = std::hypot(sum_.noise, share * part->noise);
    sum_.shortfall += share * part->shortfall;
    sum_.warnings.insert(sum_.warnings.end(), part->warnings.begin(), part->warnings.end());
    methods_.insert(part->method.substr(0, part->method.find(',')));
  }

  // None if no part had an answer.
  [[nodiscard]] std::optional<Finding> named(const std::string& split) const {
    if (methods_.empty()) return std::nullopt;
    Finding sum = sum_;
    // The parts' noises partly cancel, but their biases are alike and add up.
    sum.noise = std::hypot(sum.noise, 0.01 * sum.value());
    for (const std::string& method : methods_)
      sum.method += (sum.method.empty() ? "" : " and ") + method;
    sum.method += ", " + split;
    return sum;
  }

 private:
  Finding sum_;
  std::set<std::string> methods_;
};

// The sum over independent groups, or failing that the answer on the few columns that matter.
std::optional<Finding> by_columns(const Problem& problem, Context& context) {
  const Links links(problem, context.threads());
  std::vector<Problem> groups = links.groups();
  if (groups.size() == 1 && groups.front().columns() == problem.columns()) {
    groups.front() = links.core(problem);
    if (2 * groups.front().columns() > problem.columns() + 1) return std::nullopt;
  }
  // Many groups get only the quick methods.
  const Names candidates = groups.size() > 8 ? quick_candidates() : narrow_candidates();
  Sum sum(problem.rows());
  std::size_t columns = 0;
  for (const Problem& group : groups) {
    sum.add(
        consult_auto(candidates, frame_of(group.a), frame_of(group.b), problem.blocks(), context),
        columns::every_place(problem.rows()));
    columns += group.columns();
  }
  return sum.named(groups.size() > 1
                       ? fmt::format("summed over {} independent groups", groups.size())
                       : fmt::format("on {} of {} columns", columns, problem.columns()));
}

std::optional<Finding> by_rows(const Problem& problem, Context& context) {
  const Levels of_a = discrete_part(problem.a);
  const Levels of_b = discrete_part(problem.b);
  const Levels strata = crossed(of_a, of_b);
  if (strata.size() == 1) return std::nullopt;
  Sum sum(problem.rows());
  const auto countable = [](const Levels& part) {
    return part.size() > 1 && singleton_share(part) < 0.5;
  };
  if (countable(of_a) && countable(of_b) &&
      !std::ranges::all_of(problem.both(), &Variable::categorical)) {
    const Variable first("a", Line(of_a.of_row.begin(), of_a.of_row.end()), true);
    const Variable second("b", Line(of_b.of_row.begin(), of_b.of_row.end()), true);
    sum.add(consult_auto({"counts"}, frame_of({&first}), frame_of({&second}), problem.blocks(),
                         context),
            columns::every_place(problem.rows()));
  }
  const Frame a = frame_of(problem.a);
  const Frame b = frame_of(problem.b);
  for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
    if (strata.counts[stratum] < std::max(kLeastStratum, strata.rows() / kMostStrata)) continue;
    Rows rows;
    for (std::size_t row = 0; row < strata.rows(); ++row) {
      if (strata.of_row[row] == stratum) rows.push_back(row);
    }
    const std::vector<Variable> own_a = variables_of(a, rows);
    const std::vector<Variable> own_b = variables_of(b, rows);
    if (own_a.empty() || own_b.empty()) continue;
    sum.add(consult_auto(quick_candidates(), frame_of(columns_of(own_a)),
                         frame_of(columns_of(own_b)), problem.blocks().of_rows(rows), context),
            rows);
  }
  return sum.named("with the rows split by category and tie");
}

class Parts : public Method {
 public:
  static constexpr auto name = "parts";
  static constexpr auto summary = "The sum over independent groups of columns, or strata of rows";

  void declare(Parameters& parameters) {
    options().declare(parameters);
    parameters.add("whole", whole_, "Where nothing splits, estimate the whole; otherwise skip");
  }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    constexpr std::size_t kMostColumns = 512;
    if (problem.columns() > kMostColumns) {
      throw Skipped(fmt::format("parts takes at most {} columns; latent takes more", kMostColumns));
    }
    std::vector<Finding> findings;
    for (const auto split : {by_columns, by_rows}) {
      if (problem.columns() == 2) break;
      if (std::optional<Finding> found = split(problem, context)) findings.push_back(*found);
    }
    if (!findings.empty()) return choose(findings, *problem.folds);
    std::optional<Finding> found;
    if (whole_)
      found = consult_auto(narrow_candidates(), frame_of(problem.a), frame_of(problem.b),
                           problem.blocks(), context);
    if (!found) throw Skipped("parts finds no way to split these columns or rows");
    return *found;
  }

  bool whole_ = true;
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Parts)
