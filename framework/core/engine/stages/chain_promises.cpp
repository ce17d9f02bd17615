#include <fmt/format.h>

#include <cmath>

#include "columns/gaps.hpp"
#include "stages/chain_columns.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_named_columns = 8;

void judge_own_columns(const Promiser& promiser, FrameView secret, const std::string& scope,
                       Context& context) {
  Recorder reports;
  Context own = context.part(reports, context.random().fork(), context.threads());
  const auto pass_on = [&] {
    for (Metric& metric : reports.metrics) {
      metric.name += " " + scope;
      context.metric(metric);
    }
    for (const std::string& note : reports.notes) context.note(note);
    for (const std::string& warning : reports.warnings) context.warn(scope + ", " + warning);
  };
  try {
    promiser.mechanism.check_promises(secret, promiser.input.frame(), own);
  } catch (...) {
    pass_on();
    throw;
  }
  pass_on();
}

// Reports the groups of whole rows, and gives the end of a sentence about them.
std::string judge_whole_rows(FrameView secret, FrameView published, Context& context) {
  Recorder reports;
  Context own = context.part(reports, context.random().fork(), context.threads());
  try {
    create<Measure>("anonymity", {}, own).measure({.secret = secret, .release = published}, own);
  } catch (const Skipped&) {
    return "";
  }
  double smallest = unknown;
  double alone = unknown;
  for (Metric& metric : reports.metrics) {
    if (metric.name == "k") smallest = metric.value;
    if (metric.name == "unique_share") alone = metric.value * static_cast<double>(published.rows());
    if (metric.name != "k" && metric.name != "l" && metric.name != "t") continue;
    metric.name += " over whole rows";
    context.metric(metric);
  }
  return fmt::format(": over whole rows k is {}, and {} of {} rows are alone", smallest,
                     std::round(alone), published.rows());
}

}  // namespace

Claim composed(const Claim& first, const Claim& second) {
  using enum Claim::Neighbours;
  Claim both = first.neighbours == any ? second : first;
  if (first.neighbours != any && second.neighbours != any) {
    if (first.neighbours != second.neighbours) throw Skipped("the steps' neighbours differ");
    both.sensitivity = std::min(first.sensitivity, second.sensitivity);
  }
  both.epsilon = first.epsilon + second.epsilon;
  both.delta = first.delta + second.delta;
  both.exact = first.exact && second.exact;
  both.from_data = first.from_data || second.from_data;
  both.grid = std::max(first.grid, second.grid);
  return both;
}

void judge_promises(std::span<const Promiser> promisers, FrameView secret, FrameView published,
                    Context& context) {
  std::vector<std::string> scopes;
  for (const Promiser& promiser : promisers) {
    const Frame input = promiser.input.frame();
    if (promiser.has_last_word) {
      promiser.mechanism.check_promises(secret, input, context);
      continue;
    }
    std::string scope =
        "over " + first_few(columns::without_marks(input).view().names(), most_named_columns);
    if (promisers.size() > 1) scope += fmt::format(" in step {}", promiser.step);
    judge_own_columns(promiser, secret, scope, context);
    scopes.push_back(std::move(scope));
  }
  if (scopes.empty()) return;
  const std::string found = judge_whole_rows(secret, published, context);
  context.warn("what is promised holds only " + joined(scopes, ", and ") +
               "; other columns or later steps can split the groups" + found);
}

}  // namespace leaklab::host
