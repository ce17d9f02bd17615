#include "query/plan.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::query {
namespace {

using host::exact_text;
using host::need;
using Item = QueryPlan::Item;
using Which = QueryRequest::Statistic;

constexpr std::size_t most_statistics = 1000;
constexpr std::size_t most_combinations = 1'000'000;
constexpr std::size_t most_totals = 50'000'000;

constexpr const char* groups_are_declared =
    "‹by› and ‹groups› go together: groups found in the data would give rows away";

std::string name_of(Which statistic) {
  return statistic_names.at(static_cast<std::size_t>(statistic));
}

std::optional<exact::Bounds> bounds_of(const Item& asked) {
  if (!asked.bounds) return std::nullopt;
  return exact::Bounds{asked.bounds->first, asked.bounds->second};
}

void check_keys(const std::vector<Grouping>& keys) {
  std::set<std::string> columns;
  std::size_t combinations = 1;
  for (const Grouping& key : keys) {
    need(!key.groups.empty(), groups_are_declared);
    need(columns.insert(key.column).second, "‹by› names \"{}\" twice", key.column);
    combinations *= key.groups.size();
    need(keys.size() == 1 || combinations <= most_combinations,
         "‹groups› may make at most {} combinations", most_combinations);
  }
}

void check_item(const Item& asked) {
  const bool count = asked.statistic == Which::count;
  const bool histogram = asked.statistic == Which::histogram;
  const auto bounds = bounds_of(asked);
  need(asked.statistic <= Which::quantile, "‹statistic› is none of those that there are");
  need(count != asked.column.has_value(),
       "a count takes no ‹column›, and any other statistic needs one");
  need(bounds || count || histogram,
       "‹" + name_of(asked.statistic) +
           "› needs ‹bounds› LO:HI, chosen without looking at the data");
  need(!bounds || bounds->usable(),
       "‹bounds› must be LO:HI, with LO below HI and both within ±1e100");
  need(!count || !(bounds || asked.unreadable), "‹count› takes no ‹bounds› or ‹unreadable›");
  need(!std::isinf(asked.unreadable.value_or(0)), "‹unreadable› must be finite");
  need(asked.edges.empty() != histogram, "‹histogram› and ‹edges› go together");
  need(asked.statistic == Which::quantile || (asked.q.empty() && !asked.grid),
       "‹q› and ‹grid› go with ‹quantile›");
  need(asked.weight >= 1e-6 && asked.weight <= 1e6, "‹weight› must be from 1e-6 to 1e6");
  check_keys(asked.by);
}

void check_shared(const QueryPlan& asked) {
  need(asked.epsilon > Amount(), "‹epsilon› must be above 0");
  need(!asked.statistics.empty() && asked.statistics.size() <= most_statistics,
       "a plan holds from 1 to {} statistics", most_statistics);
  need(asked.user.has_value() == asked.max_rows.has_value(), "‹user› and ‹max_rows› go together");
  need(asked.max_rows.value_or(1) >= 1 && asked.max_rows.value_or(1) <= 1'000'000,
       "‹max_rows› must be from 1 to 1000000");
  need(asked.ledger || !asked.budget, "‹budget› needs ‹ledger› FILE");
  need(asked.budget != Amount(), "‹budget› must be above 0");
  need(!asked.ledger || !asked.ledger->empty(), "‹ledger› needs a file name");
}

std::unique_ptr<Statistic> statistic_of(const Item& asked, Privacy privacy) {
  if (asked.statistic == Which::count) return make_count(privacy);
  if (asked.statistic == Which::histogram)
    return make_histogram(asked.edges, bounds_of(asked), privacy);
  const exact::Bounds bounds = bounds_of(asked).value_or(exact::Bounds{});
  if (asked.statistic == Which::sum) return make_sum(bounds, privacy);
  if (asked.statistic == Which::mean) return make_mean(bounds, privacy);
  if (asked.statistic == Which::variance) return make_variance(bounds, privacy);
  return make_quantiles(asked.q.empty() ? std::vector{0.5} : asked.q, bounds, asked.grid, privacy);
}

std::string wording_of(const Item& asked, const QueryPlan& plan) {
  std::string text = name_of(asked.statistic) + " of " + asked.column.value_or("rows");
  if (const auto& bounds = asked.bounds) {
    text += " within " + exact_text(bounds->first) + ":" + exact_text(bounds->second);
  }
  text += " in " + plan.data.name();
  if (!asked.where.empty()) text += " where " + host::joined(asked.where, " and ");
  for (const Grouping& key : asked.by) {
    text += (&key == asked.by.data() ? " by " : " and ") + key.column;
  }
  if (plan.user) {
    text += fmt::format(", up to {} rows per {}", plan.max_rows.value_or(1), *plan.user);
  }
  return text;
}

bool names_column(const Item& asked) {
  return asked.column || !asked.where.empty() || !asked.by.empty();
}

// Then no header is looked for.
bool only_counts_lines(const QueryPlan& plan) {
  return !plan.user && !plan.data.in_memory() &&
         std::ranges::none_of(plan.statistics, names_column);
}

std::vector<std::string> notes_on(const Item& asked, const Question& question,
                                  const QueryPlan& plan, const tables::Format& format) {
  std::vector<std::string> lines;
  if (only_counts_lines(plan)) {
    lines.push_back(fmt::format(
        "In a text file or a sheet, a count that names no column counts every line{}; ‹skip› "
        "passes over titles, and ‹comment› over comments.",
        format.header == false ? "" : " below the first"));
  }
  if (question.column && question.unreadable) {
    const auto bounds = bounds_of(asked);
    const double value = bounds ? bounds->clamp(*question.unreadable) : *question.unreadable;
    lines.push_back("Any cell that is no number or date counts as " + exact_text(value) +
                    "; see ‹unreadable›.");
  } else if (question.column) {
    lines.emplace_back("Any cell that is no number or date is left out.");
  }
  if (!format.dates && std::ranges::any_of(question.conditions, &Condition::names_date)) {
    lines.emplace_back("A cell like 01/02/2024 is no date without ‹dates› dmy or mdy.");
  }
  if (names_column(asked) && format.header == false && !format.delimiter) {
    lines.emplace_back(
        "With no header, text is split at commas unless ‹delimiter› says otherwise.");
  }
  for (const Condition& condition : question.conditions) {
    if (const auto note = condition.note()) lines.push_back(*note);
  }
  return lines;
}

std::vector<std::string> group_labels(const std::vector<Grouping>& keys) {
  if (keys.empty()) return {};
  std::vector<std::string> labels = keys.front().groups;
  for (const Grouping& key : std::span(keys).subspan(1)) {
    for (const std::string& start : std::exchange(labels, {})) {
      for (const std::string& group : key.groups) labels.push_back(host::joined({start, group}));
    }
  }
  return labels;
}

// Runs `work`, and puts the item's origin before the message of a BadInput.
template <class Work>
auto at_origin(const Item& item, const Work& work) {
  try {
    return work();
  } catch (const BadInput& error) {
    if (item.origin.empty()) throw;
    throw BadInput(item.origin + ": " + with_quoted_keys(error.what()));
  }
}

}  // namespace

std::string with_quoted_keys(std::string message) {
  host::replace_all(message, "‹", "\"");
  host::replace_all(message, "›", "\"");
  host::replace_all(message, "LO:HI", "[LO, HI]");
  return message;
}

// The largest share takes up the rounding of the others.
std::vector<Amount> shares_of(const Amount& epsilon, const std::vector<double>& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  const auto largest =
      static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
  std::vector<Amount> shares(weights.size());
  Amount given;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (i == largest) continue;
    const double share = epsilon.rounded_down() * (weights[i] / total);
    need(share >= 1e-300, "‹epsilon› is too small to share: each part must be at least 1e-300");
    shares[i] = Amount::parse(fmt::format("{:.12g}", share));
    given = given + shares[i];
  }
  shares[largest] = epsilon - given;
  return shares;
}

Question question_of(const Item& item, Privacy privacy) {
  check_item(item);
  Question question{
      .column = item.column, .unreadable = item.unreadable.value_or(0), .by = item.by};
  if (std::isnan(item.unreadable.value_or(0))) question.unreadable.reset();
  for (const std::string& condition : item.where) question.conditions.emplace_back(condition);
  question.statistic = statistic_of(item, privacy);
  if (!item.origin.empty()) question.origin = item.origin + ": ";
  return question;
}

CheckedPlan::CheckedPlan(const QueryRequest& request)
    : plan{request.data,     {},
           request.epsilon,  request.user,
           request.max_rows, request.ledger,
           request.budget,   request.multiline,
           request.reading} {
  need(request.by || request.groups.empty(), groups_are_declared);
  Item item{request.statistic, request.column,     request.bounds, request.edges,  request.q,
            request.grid,      request.unreadable, request.where,  request.then_by};
  if (request.by) item.by.insert(item.by.begin(), {*request.by, request.groups});
  plan.statistics.push_back(std::move(item));
  check();
}

CheckedPlan::CheckedPlan(QueryPlan asked) : plan(std::move(asked)) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < plan.statistics.size(); ++i) {
    Item& item = plan.statistics[i];
    if (item.origin.empty()) item.origin = fmt::format("statistic {}", i + 1);
    need(item.name.empty() || names.insert(item.name).second,
         "{}: an earlier statistic has the \"name\" \"{}\" too", item.origin, item.name);
  }
  check();
}

void CheckedPlan::check() {
  check_shared(plan);
  survey = {{},
            plan.user,
            plan.max_rows.value_or(1),
            tables::format_from(Value::table(plan.reading)),
            plan.multiline};
  std::vector<double> weights;
  for (const Item& item : plan.statistics) {
    at_origin(item, [&] { check_item(item); });
    weights.push_back(item.weight);
  }
  const std::vector<Amount> shares = shares_of(plan.epsilon, weights);
  const auto unit = plan.user ? Evidence::Unit::person : Evidence::Unit::row;
  std::size_t totals = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Item& item = plan.statistics[i];
    const Privacy privacy{shares[i].rounded_down(), static_cast<double>(survey.max_rows)};
    const Question& question =
        survey.questions.emplace_back(at_origin(item, [&] { return question_of(item, privacy); }));
    totals += question.group_count() * question.statistic->total_count();
    at_origin(item, [&] {
      need(totals <= most_totals,
           "too many groups for this statistic{}: give fewer, or a coarser ‹grid›",
           i > 0 ? " and those before it" : "");
    });
    results.push_back(
        {.question = wording_of(item, plan),
         .groups = group_labels(item.by),
         .answers = {},
         .listed = !item.by.empty() || item.statistic == Which::histogram || item.q.size() > 1,
         .epsilon = shares[i],
         .evidence = host::proof_for(unit, plan.data.name()),
         .remaining = {},
         .notes = notes_on(item, question, plan, survey.format),
         .by = item.by,
         .name = item.name});
  }
}

}  // namespace leaklab::query
