// All checks and the charge come before the first row is read, so that no message, status or
// refusal depends on the rows.
#include "query/job.hpp"

#include <fmt/format.h>

#include "digest/digest.hpp"
#include "ledger/ledger.hpp"
#include "query/plan.hpp"
#include "tables/stream_preview.hpp"
#include "text/nearest.hpp"

namespace leaklab::query {
namespace {

// Runs `open` on the survey. If the header fails a plan, the error is that of the first statistic
// which fails alone: no more than asking each in turn would tell. A pipe cannot be tried again.
template <class Open>
auto opened(const CheckedPlan& checked, const Open& open) {
  try {
    return open(checked.survey);
  } catch (const BadInput&) {
    const Data& data = checked.plan.data;
    std::error_code absent;
    const bool file = data.name() != "-" && std::filesystem::is_regular_file(data.name(), absent);
    if (checked.survey.questions.front().origin.empty() || !(file || data.in_memory())) throw;
    Survey alone = checked.survey;
    for (const Question& question : checked.survey.questions) {
      alone.questions = {question};
      try {
        open(alone);
      } catch (const BadInput& error) {
        const std::string message = error.what();
        throw BadInput(message.starts_with(question.origin) ? message : question.origin + message);
      }
    }
    throw;
  }
}

std::string ledger_entry(const std::vector<QueryResult>& results) {
  if (results.size() == 1) return results.front().question;
  std::vector<std::string> parts;
  parts.reserve(results.size());
  for (const QueryResult& result : results) {
    parts.push_back(fmt::format("{} ({})", result.question, result.epsilon.text()));
  }
  return fmt::format("{} statistics: {}", parts.size(), host::first_few(parts, 3, "; "));
}

QueryPlanResult answered(CheckedPlan checked, host::Monitor& monitor) {
  const QueryPlan& plan = checked.plan;
  Tally tally = opened(checked, [&](const Survey& survey) { return Tally(plan.data, survey); });
  const auto stop = [&] { monitor.stop_if_cancelled(); };
  std::optional<Amount> remaining;
  if (plan.ledger) {
    remaining = ledger::charge(*plan.ledger, plan.budget, plan.epsilon,
                               ledger_entry(checked.results), stop);
  }
  for (const std::string& warning : tally.warnings()) monitor.warn(warning);
  if (plan.multiline) {
    monitor.warn("with ‹multiline›, the guarantee holds only if every quote in the file is closed");
  }

  monitor.begin("reading the table");  // with no count, which would tell of the rows
  tally.read_rows(stop);
  stop();  // what stopped the job may have cut its input short
  Random random = host::secure_stream();
  for (std::size_t i = 0; i < checked.results.size(); ++i) {
    checked.results[i].answers = tally.answer(i, random);
    checked.results[i].remaining = remaining;
  }
  const Evidence evidence = checked.results.front().evidence;
  return {std::move(checked.results), plan.epsilon, evidence, remaining};
}

QueryPreview previewed(const CheckedPlan& checked) {
  const QueryPlan& plan = checked.plan;
  const auto reading = [&](const Survey& survey) {
    tables::StreamPreview seen = tables::preview_stream(plan.data, survey.stream_options());
    for (const Question& question : survey.questions) groups_of(question, seen.format);
    return seen.reading;
  };
  QueryPreview preview{opened(checked, reading), {}, plan.epsilon};
  for (std::size_t i = 0; i < checked.results.size(); ++i) {
    const QueryResult& result = checked.results[i];
    const Question& question = checked.survey.questions[i];
    const std::vector<NoiseError> errors = question.statistic->errors();
    preview.statistics.push_back({result.name, result.question, result.epsilon,
                                  question.group_count() * errors.size(), errors, result.notes});
  }
  if (plan.ledger) preview.available = ledger::available(*plan.ledger, plan.budget);
  return preview;
}

}  // namespace

QueryResult ask(const QueryRequest& request, host::Monitor& monitor) {
  return std::move(answered(CheckedPlan(request), monitor).statistics.front());
}

QueryPlanResult ask(const QueryPlan& plan, host::Monitor& monitor) {
  return answered(CheckedPlan(plan), monitor);
}

QueryPreview preview(const QueryRequest& request) { return previewed(CheckedPlan(request)); }

QueryPreview preview(const QueryPlan& plan) { return previewed(CheckedPlan(plan)); }

}  // namespace leaklab::query
