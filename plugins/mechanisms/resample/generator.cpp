#include "generator.hpp"

#include "archive.hpp"
#include "columns/gaps.hpp"

namespace leaklab::resample {
namespace {

// By their places among the symbols that are drawn; any other gets the next place.
Variable variable_of(const Field& field, const Scale& scale, const Values& values) {
  Symbols places(scale.count(), static_cast<Symbol>(values.drawn.size()));
  for (Symbol place = 0; place < values.drawn.size(); ++place) places[values.drawn[place]] = place;
  Variable variable{scale.symbols_of(field), values.drawn.size(), values.bins.size()};
  for (Symbol& symbol : variable.symbols) symbol = places[symbol];
  return variable;
}

Variable variable_as_kept(const Field& field, const Scale& scale) {
  return {scale.symbols_of(field), scale.count(), scale.numeric ? scale.known : 0};
}

std::vector<std::uint32_t> parents_of(const Variable& child, std::vector<std::uint32_t> earlier,
                                      const std::vector<Variable>& variables) {
  constexpr std::size_t most_parents = 24;
  if (earlier.size() <= most_parents) return earlier;
  std::vector<double> strength(variables.size());
  for (const std::uint32_t i : earlier) strength[i] = association(variables[i], child);
  std::ranges::stable_sort(earlier, std::greater{}, [&](std::uint32_t i) { return strength[i]; });
  earlier.resize(most_parents);
  return earlier;
}

Symbols draw_places(const Step& step, const Variable& cells, const std::vector<Variable>& variables,
                    Random& random) {
  Symbols places(cells.symbols.size());
  std::vector<double> shares(step.values.drawn.size());
  std::vector<Entry> entries;
  for (std::size_t row = 0; row < places.size(); ++row) {
    entries = {{0, 1}, {1 + cells.symbols[row], 1}};
    auto first = static_cast<std::uint32_t>(1 + cells.count);
    for (const std::uint32_t parent : step.parents) {
      entries.push_back({first + variables[parent].symbols[row], 1});
      first += static_cast<std::uint32_t>(variables[parent].count);
    }
    softmax(entries, step.weights, shares);
    places[row] = static_cast<Symbol>(place_of(random.uniform(), shares));
  }
  return places;
}

}  // namespace

Frame Generator::draw(const std::vector<std::string>& names, const Channel& channel,
                      const Symbols& cells, const std::vector<Field>& kept,
                      Context& context) const {
  const std::vector<Reading>& readings = channel.readings;
  std::vector<Variable> variables(readings.size());
  std::vector<const Step*> step_of(readings.size());
  for (std::size_t i = 0, next = 0; i < readings.size(); ++i) {
    if (readings[i].kept) variables[i] = variable_as_kept(kept[next++], readings[i].scale);
  }
  const Variable given{cells, channel.shares.size()};
  for (const Step& step : steps) {
    context.stop_if_cancelled();
    variables[step.column] = {draw_places(step, given, variables, context.random()),
                              step.values.drawn.size()};
    step_of[step.column] = &step;
  }
  Frame table;
  Frame marks;
  for (std::size_t i = 0, next = 0; i < readings.size(); ++i) {
    if (step_of[i] != nullptr) {
      step_of[i]->values.write(names[i], readings[i].scale, variables[i].symbols, context.random(),
                               table, marks);
      continue;
    }
    const Field& field = kept[next++];
    table.builder().copy(field.column);
    if (field.marked) columns::add_mark(marks, names[i], field.gaps);
  }
  table.builder().copy(marks.view());
  return table;
}

void Generator::check(const Channel& channel) const {
  constexpr double largest_weight = 1e100;
  std::vector<std::size_t> counts;  // of the columns that are there so far, and else 0
  counts.reserve(channel.readings.size());
  for (const Reading& one : channel.readings) counts.push_back(one.kept ? one.scale.count() : 0);
  for (const Step& step : steps) {
    require_sound(step.column < counts.size() && counts[step.column] == 0);
    step.values.check(channel.readings[step.column].scale);
    std::size_t features = 1 + channel.shares.size();
    for (const std::uint32_t parent : step.parents) {
      require_sound(parent < counts.size() && counts[parent] > 0);
      features += counts[parent];
    }
    counts[step.column] = step.values.drawn.size();
    require_sound(step.weights.size() == features * counts[step.column]);
    for (const double weight : step.weights) require_sound(std::abs(weight) < largest_weight);
  }
  require_sound(std::ranges::count(counts, 0) == 0);
}

Generator fit_generator(const std::vector<Field>& fields, const Channel& channel,
                        const Symbols& cells, std::size_t min_count, const Blur& blur,
                        const Context& context) {
  Generator generator;
  std::vector<Variable> variables;
  std::vector<std::uint32_t> earlier;
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    const Scale& scale = channel.readings[i].scale;
    if (channel.readings[i].kept) {
      variables.push_back(variable_as_kept(fields[i], scale));
      earlier.push_back(i);
      continue;
    }
    generator.steps.push_back({i, {}, values_of(fields[i], scale, min_count, context)});
    variables.push_back(variable_of(fields[i], scale, generator.steps.back().values));
  }
  // What has few symbols comes first, where no earlier column's error reaches it.
  std::ranges::stable_sort(generator.steps, {},
                           [](const Step& step) { return step.values.drawn.size(); });
  const Variable given{cells, channel.shares.size()};
  for (Step& step : generator.steps) {
    step.parents = parents_of(variables[step.column], earlier, variables);
    std::vector parents{&given};
    for (const std::uint32_t parent : step.parents) parents.push_back(&variables[parent]);
    step.weights = fit_logit(variables[step.column], parents, blur, context);
    earlier.push_back(step.column);
  }
  return generator;
}

}  // namespace leaklab::resample
