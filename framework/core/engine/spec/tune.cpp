// Reads a mechanism's `tune` table.
#include <algorithm>

#include "spec/step.hpp"
#include "spec/sweep.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;

// A plain value within the parameter's range.
double inside(const Parameter& range) {
  double value = 1;
  if (value <= range.minimum) value = range.minimum + 1;
  if (value >= range.maximum)
    value = std::max(range.maximum - 1, (range.minimum + range.maximum) / 2);
  return range.type == Type::integer ? std::ceil(value) : value;
}

}  // namespace

Tuning aim_tuning(const Node& tune, std::vector<Node>& steps, Catalog& catalog) {
  const Node* named = tune.find("parameter");
  if (named == nullptr) tune.refuse("\"tune\" needs \"parameter\": the name of a numeric one");
  Tuning tuning;
  tuning.column = text_of(*named, "\"tune\"");
  std::vector<std::string> tunable;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Parameter& parameter : plugin_of(steps[i], Kind::mechanism, catalog).parameters) {
      const bool numeric = parameter.type == Type::real || parameter.type == Type::integer;
      if (!numeric || parameter.depth > 0 || parameter.has(LEAKLAB_PARAMETER_KEYED)) continue;
      tunable.push_back(parameter.name);
      const std::string numbered = std::to_string(i + 1) + "." + parameter.name;
      if (tuning.column != parameter.name && tuning.column != numbered) continue;
      tuning.parameter = parameter;
      tuning.steps.push_back(i);
    }
  }
  if (tuning.steps.empty()) {
    named->refuse("there is no numeric parameter \"" + tuning.column + "\" to tune; " +
                  nearest_of(tuning.column, tunable));
  }
  const Parameter declared = tuning.parameter;
  const auto end = [&](const Node& node) { return single(node, declared, "the mechanism").real(); };
  if (const Node* from = tune.find("from")) {
    tuning.parameter.at_least(end(*from)).flags &= ~LEAKLAB_PARAMETER_ABOVE_MINIMUM;
  }
  if (const Node* to = tune.find("to")) {
    tuning.parameter.at_most(end(*to)).flags &= ~LEAKLAB_PARAMETER_BELOW_MAXIMUM;
  }
  tune.need(tuning.parameter.minimum < tuning.parameter.maximum, "\"from\" must be below \"to\"");
  for (const std::size_t i : tuning.steps) {
    if (steps[i].find(declared.name) != nullptr || declared.default_value) continue;
    steps[i].set({declared.name, tune.where, Type::real, inside(tuning.parameter), {}});
  }
  return tuning;
}

void sweep_budgets(std::vector<Entry>& entries, const Node& tune, Tuning tuning,
                   const Reading& reading) {
  const Node* leakage = tune.find("max_leakage");
  const Node* budget = leakage != nullptr ? leakage : tune.find("max_distortion");
  if (budget == nullptr || (leakage != nullptr && tune.find("max_distortion") != nullptr)) {
    tune.refuse(R"("tune" needs either "max_leakage" or "max_distortion")");
  }
  tuning.budget.on = leakage != nullptr ? Budget::On::leakage : Budget::On::distortion;
  if (const Node* metric = tune.find("metric")) {
    if (leakage != nullptr) metric->refuse(R"("metric" goes with "max_distortion")");
    tuning.metric = text_of(*metric, "\"tune\"");
  }

  Node by{"by", tune.where, Type::text, leakage != nullptr ? "bracket" : "distortion", {}};
  if (const Node* written = tune.find("by")) by = *written;
  if (!by.is(Type::table))
    by = {"by", by.where, Type::table, {}, {{"use", by.where, by.type, by.scalar, by.children}}};
  std::vector<Entry> judges(1);
  double judge_points = 1;
  Reading counting = reading;
  counting.points = &judge_points;
  add_step(judges, by, leakage != nullptr ? Kind::estimator : Kind::measure, "", {"use"}, counting);
  if (judge_points > 1) by.refuse("\"by\" cannot sweep");
  const Entry& judge = judges.front();
  tuning.by = judge.steps.front();
  tuning.unit = reading.unit;

  // A mechanism's own parameter may have the budget's name.
  if (tuning.column == budget->key) tuning.column = "1." + tuning.column;

  const auto limits =
      reading.values(*budget, key_of_type(budget->key, Type::real).positive(), "\"tune\"");
  multiply(entries, limits.size(), [&](Entry& entry, std::size_t i) {
    tuning.budget.limit = limits[i].real() / (leakage != nullptr ? per_nat(reading.unit) : 1);
    entry.tuning = std::make_shared<Tuning>(tuning);
    const auto replaced = [&](const auto& shown) {
      return shown.first == tuning.column || shown.first == budget->key ||
             std::ranges::any_of(tuning.steps, [&](std::size_t step) {
               return shown.first == std::to_string(step + 1) + "." + tuning.parameter.name;
             });
    };
    std::erase_if(entry.parameters, replaced);
    entry.parameters.emplace_back(budget->key, to_display(limits[i]));
    entry.parameters.emplace_back("tuned", tuning.column);
    entry.parameters.emplace_back("by", tuning.by.name);
    entry.inputs.insert(entry.inputs.end(), judge.inputs.begin(), judge.inputs.end());
    entry.identity +=
        "/tune" + to_toml(Value::list({tuning.column, budget->key, tuning.budget.limit,
                                       tuning.parameter.minimum, tuning.parameter.maximum,
                                       tuning.metric, judge.identity}));
  });
}

}  // namespace leaklab::host
