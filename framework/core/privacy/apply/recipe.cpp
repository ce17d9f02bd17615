#include "apply/recipe.hpp"

#include "spec/document.hpp"
#include "system/surroundings.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

const Value& part_of(const Value& table, const char* key) {
  const Value* found = table.find(key);
  need(found != nullptr, "this fit is damaged");
  return *found;
}

std::vector<std::string> texts_of(const Value& list) {
  std::vector<std::string> texts;
  texts.reserve(list.items().size());
  for (const Value& item : list.items()) texts.push_back(item.text());
  return texts;
}

}  // namespace

std::string code_of(const Use& step, Catalog& catalog) {
  const Plugin& plugin = catalog.get(Kind::mechanism, step.name);
  const bool bundled = plugin.file.extension() == ".so" &&
                       plugin.file.parent_path() == install_prefix() / LEAKLAB_PLUGIN_FOLDER;
  return bundled ? "" : hash_of(plugin);
}

std::string recipe_of(const ReleasePlan& plan, const Release& made, Catalog& catalog) {
  const Entry& entry = plan.mechanism;
  const Value& source = plan.source.steps.front().settings;
  std::vector<Value> steps;
  steps.reserve(entry.steps.size());
  for (const Use& use : entry.steps) {
    steps.push_back(Value::table({{"use", use.name},
                                  {"settings", use.settings},
                                  {"columns", use.columns},
                                  {"code", code_of(use, catalog)}}));
  }
  Value reading;
  for (const char* key : {"types", "missing", "na"}) {
    const Value* value = plan.source.steps.front().name == "table" ? source.find(key) : nullptr;
    if (value != nullptr) reading.set(key, *value);
  }
  Value rounding;
  for (std::size_t i = 0; i < made.rounding.size(); ++i) {
    if (const auto& exponent = made.rounding[i]) rounding.set(made.table[i].name(), *exponent);
  }
  Value recipe = Value::table({{"identity", entry.identity},
                               {"label", entry.label},
                               {"steps", steps},
                               {"reading", reading},
                               {"secret", made.secret},
                               {"rounding", rounding},
                               {"unit", plan.spec.unit}});
  if (!made.findings.uncertified.empty()) recipe.set("uncertified", made.findings.uncertified);
  if (entry.tuning) {
    recipe.set("tuned", Value::table({{"parameter", entry.tuning->parameter.name},
                                      {"steps", entry.tuning->steps}}));
  }
  const Value* target = source.find("target");
  if (plan.source.include_target && target != nullptr) recipe.set("included_target", *target);
  return "recipe = " + to_toml(recipe);
}

std::string why_uncertified(const FitFile& file) {
  if (!has_recipe(file)) return "";
  const Value whole = part_of(parse_document(recipe_in(file), "the fit").value(), "recipe");
  const Value* reason = whole.find("uncertified");
  return reason == nullptr ? "" : reason->text();
}

Recipe parse_recipe(const std::string& text) {
  const Value whole = part_of(parse_document(text, "the fit").value(), "recipe");
  Recipe recipe{.mechanism = {},
                .reading = part_of(whole, "reading"),
                .secret = texts_of(part_of(whole, "secret")),
                .included_target = {},
                .rounding = {},
                .unit = part_of(whole, "unit").text(),
                .code = {}};
  Entry& entry = recipe.mechanism;
  entry.kind = Kind::mechanism;
  entry.label = part_of(whole, "label").text();
  entry.identity = part_of(whole, "identity").text();
  for (const Value& step : part_of(whole, "steps").items()) {
    entry.steps.push_back({part_of(step, "use").text(), part_of(step, "settings"),
                           texts_of(part_of(step, "columns"))});
    recipe.code[entry.steps.back().name] = part_of(step, "code").text();
  }
  need(!entry.steps.empty(), "this fit is damaged");
  if (const Value* tuned = whole.find("tuned")) {
    Tuning tuning;
    tuning.parameter.name = part_of(*tuned, "parameter").text();
    for (const Value& step : part_of(*tuned, "steps").items())
      tuning.steps.push_back(step.integer());
    entry.tuning = std::make_shared<const Tuning>(std::move(tuning));
  }
  if (const Value* target = whole.find("included_target"))
    recipe.included_target = texts_of(*target);
  const Value& rounding = part_of(whole, "rounding");
  for (std::size_t i = 0; i < rounding.keys().size(); ++i) {
    const std::int64_t exponent = rounding.items()[i].integer();
    need(exponent >= -400 && exponent <= 400, "this fit is damaged");
    recipe.rounding[rounding.keys()[i]] = static_cast<int>(exponent);
  }
  return recipe;
}

}  // namespace leaklab::host
