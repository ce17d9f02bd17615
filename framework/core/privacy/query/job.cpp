// All checks and the charge come before the first row is read, so that no message, status or
// refusal depends on the rows.
#include <fmt/format.h>

#include "digest/digest.hpp"
#include "evidence/words.hpp"
#include "ledger/ledger.hpp"
#include "query/tally.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::query {
namespace {

using host::exact_text;
using host::need;
using Which = QueryRequest::Statistic;

std::string name_of(Which statistic) {
  constexpr std::array names{"count", "histogram", "sum", "mean", "variance", "quantile"};
  return names.at(static_cast<std::size_t>(statistic));
}

std::optional<exact::Bounds> bounds_of(const QueryRequest& asked) {
  if (!asked.bounds) return std::nullopt;
  return exact::Bounds{asked.bounds->first, asked.bounds->second};
}

void check(const QueryRequest& asked) {
  const bool count = asked.statistic == Which::count;
  const bool histogram = asked.statistic == Which::histogram;
  const auto bounds = bounds_of(asked);
  need(asked.statistic <= Which::quantile, "‹statistic› is none of those that there are");
  need(asked.epsilon > Amount(), "‹epsilon› must be above 0");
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
  need(asked.by.has_value() != asked.groups.empty(),
       "‹by› and ‹groups› go together: groups found in the data would give rows away");
  need(asked.user.has_value() == asked.max_rows.has_value(), "‹user› and ‹max_rows› go together");
  need(asked.max_rows.value_or(1) >= 1 && asked.max_rows.value_or(1) <= 1'000'000,
       "‹max_rows› must be from 1 to 1000000");
  need(asked.ledger || !asked.budget, "‹budget› needs ‹ledger› FILE");
  need(asked.budget != Amount(), "‹budget› must be above 0");
  need(!asked.ledger || !asked.ledger->empty(), "‹ledger› needs a file name");
}

Selection selection_of(const QueryRequest& asked) {
  Selection selection{asked.column, asked.unreadable.value_or(0), {}, asked.by,       asked.groups,
                      asked.user,   asked.max_rows.value_or(1),   {}, asked.multiline};
  for (const std::string& condition : asked.where) selection.conditions.emplace_back(condition);
  selection.format = tables::format_from(Value::table(asked.reading));
  if (std::isnan(asked.unreadable.value_or(0))) selection.unreadable.reset();
  return selection;
}

std::unique_ptr<Statistic> statistic_of(const QueryRequest& asked) {
  const Privacy privacy{asked.epsilon.rounded_down(),
                        static_cast<double>(asked.max_rows.value_or(1))};
  if (asked.statistic == Which::count) return make_count(privacy);
  if (asked.statistic == Which::histogram)
    return make_histogram(asked.edges, bounds_of(asked), privacy);
  const exact::Bounds bounds = bounds_of(asked).value_or(exact::Bounds{});
  if (asked.statistic == Which::sum) return make_sum(bounds, privacy);
  if (asked.statistic == Which::mean) return make_mean(bounds, privacy);
  if (asked.statistic == Which::variance) return make_variance(bounds, privacy);
  return make_quantiles(asked.q.empty() ? std::vector{0.5} : asked.q, bounds, asked.grid, privacy);
}

std::string question_of(const QueryRequest& asked) {
  std::string text = name_of(asked.statistic) + " of " + asked.column.value_or("rows");
  if (const auto& bounds = asked.bounds) {
    text += " within " + exact_text(bounds->first) + ":" + exact_text(bounds->second);
  }
  text += " in " + asked.data.name();
  if (!asked.where.empty()) text += " where " + host::joined(asked.where, " and ");
  if (asked.by) text += " by " + *asked.by;
  if (asked.user)
    text += fmt::format(", up to {} rows per {}", asked.max_rows.value_or(1), *asked.user);
  return text;
}

std::vector<std::string> notes_on(const Selection& selection, std::optional<exact::Bounds> bounds) {
  std::vector<std::string> lines;
  if (selection.column && selection.unreadable) {
    const double value = bounds ? bounds->clamp(*selection.unreadable) : *selection.unreadable;
    lines.push_back("Any cell that is no number or date counts as " + exact_text(value) +
                    "; see ‹unreadable›.");
  } else if (selection.column) {
    lines.emplace_back("Any cell that is no number or date is left out.");
  }
  if (!selection.format.dates &&
      std::ranges::any_of(selection.conditions, &Condition::names_date)) {
    lines.emplace_back("A cell like 01/02/2024 is no date without ‹dates› dmy or mdy.");
  }
  return lines;
}

}  // namespace

QueryResult ask(const QueryRequest& request, host::Monitor& monitor) {
  check(request);
  const Selection selection = selection_of(request);
  const std::unique_ptr<Statistic> statistic = statistic_of(request);
  Tally tally(request.data, selection, *statistic);
  const auto unit = request.user ? Evidence::Unit::person : Evidence::Unit::row;
  QueryResult result{question_of(request),
                     request.groups,
                     {},
                     request.by || request.statistic == Which::histogram || request.q.size() > 1,
                     request.epsilon,
                     host::proof_for(unit, request.data.name()),
                     {},
                     notes_on(selection, bounds_of(request))};

  const auto stop = [&] { monitor.stop_if_cancelled(); };
  if (request.ledger) {
    result.remaining =
        ledger::charge(*request.ledger, request.budget, request.epsilon, result.question, stop);
  }
  if (request.multiline) {
    monitor.warn("with ‹multiline›, the guarantee holds only if every quote in the file is closed");
  }

  monitor.begin("reading the table");  // with no count, which would tell of the rows
  tally.read_rows(stop);
  stop();  // what stopped the job may have cut its input short
  Random random = host::secure_stream();
  result.answers = tally.answer(random);
  return result;
}

}  // namespace leaklab::query
