#include "assess/spellings.hpp"

#include <map>

#include "risk/ranges.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Texts = std::vector<std::string>;

bool is_letter(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80 || (letter >= 'a' && letter <= 'z');
}

std::string name_key(const std::string& name) {
  std::string key = tables::folded(name);
  std::erase_if(key, [](char letter) { return !is_letter(letter) && !tables::is_digit(letter); });
  return key;
}

std::optional<double> number_in(std::string_view text, const tables::Format& format) {
  const std::string word = tables::ascii_lower(text);
  if (word == "true" || word == "yes") return 1;
  if (word == "false" || word == "no") return 0;
  const auto number = tables::parse_number(text, format.decimal.value_or('.'));
  if (number) return std::isfinite(*number) ? number : std::nullopt;
  return tables::parse_time(text, format.dates);
}

// Signs count, as in A- and <=50K, but not what only joins words.
std::string label_key(std::string_view label, const tables::Format& format) {
  if (label.starts_with('\'')) label.remove_prefix(1);  // a spreadsheet's guard against formulas
  if (const auto number = number_in(label, format)) return "#" + exact_text(*number);
  std::string text = tables::folded(label);
  if (text.ends_with('.')) text.pop_back();
  std::string key;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool in_words =
        i > 0 && i + 1 < text.size() && (is_letter(text[i - 1]) || is_letter(text[i + 1]));
    const bool joins = text[i] == ' ' || (in_words && (text[i] == '-' || text[i] == '_'));
    if (!joins) key += text[i];
  }
  return key;
}

// For each text, the one of `known` that it equals, or else the only one with its key.
template <class Key>
std::vector<std::optional<std::size_t>> matches(const Texts& texts, const Texts& known, Key key) {
  std::unordered_map<std::string_view, std::size_t> exact;
  std::unordered_map<std::string, std::optional<std::size_t>> loose;
  for (std::size_t i = 0; i < known.size(); ++i) exact.emplace(known[i], i);
  std::vector<std::optional<std::size_t>> found;
  for (const std::string& text : texts) {
    if (const auto same = exact.find(text); same != exact.end()) {
      found.emplace_back(same->second);
      continue;
    }
    for (std::size_t i = loose.empty() ? 0 : known.size(); i < known.size(); ++i) {
      const auto [entry, is_new] = loose.emplace(key(known[i]), i);
      if (!is_new) entry->second.reset();
    }
    const std::string own = key(text);
    const auto alike = loose.find(own);
    found.push_back(own.empty() || alike == loose.end() ? std::nullopt : alike->second);
  }
  return found;
}

std::string in_quotes(const std::string& text) { return '"' + text + '"'; }

// Numbers too are taken for labels.
std::pair<std::vector<double>, Texts> codes_and_labels(const ColumnView& column) {
  std::vector<double> codes(column.values().begin(), column.values().end());
  if (column.categorical()) return {std::move(codes), column.levels()};
  std::unordered_map<std::string, std::size_t> seen;
  Texts labels;
  for (double& value : codes) {
    const std::string label = std::isnan(value) ? LEAKLAB_GAP : exact_text(value);
    const auto [entry, is_new] = seen.emplace(label, labels.size());
    if (is_new) labels.push_back(label);
    value = static_cast<double>(entry->second);
  }
  return {std::move(codes), std::move(labels)};
}

void add_categories(Frame& table, const ColumnView& column, const ColumnView& model,
                    const std::string& where, const tables::Format& format,
                    const Context& context) {
  auto [codes, labels] = codes_and_labels(column);
  Texts levels = model.levels();
  const auto found =
      matches(labels, levels, [&](const std::string& label) { return label_key(label, format); });
  std::vector<std::size_t> places;
  Texts respelled;
  Texts strange;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::size_t place = places.emplace_back(found[i].value_or(levels.size()));
    if (place == levels.size()) {
      levels.push_back(labels[i]);
      if (labels[i] != LEAKLAB_GAP) strange.push_back(in_quotes(labels[i]));
    } else if (labels[i] != levels[place]) {
      respelled.push_back(in_quotes(labels[i]) + " for " + in_quotes(levels[place]));
    }
  }
  std::size_t strangers = 0;
  for (double& code : codes) {
    const std::size_t place = places[static_cast<std::size_t>(code)];
    strangers += place >= model.level_count() && levels[place] != LEAKLAB_GAP ? 1 : 0;
    code = static_cast<double>(place);
  }
  if (!respelled.empty()) context.warn(where + ": took " + first_few(respelled, 3));
  // A fresh sample has new labels about as often as the original has labels that occur once.
  std::vector<std::size_t> counts(model.level_count());
  for (std::size_t row = 0; row < model.values().size(); ++row) ++counts[model.code(row)];
  const double expected = static_cast<double>(std::ranges::count(counts, 1U) * codes.size()) /
                          static_cast<double>(model.values().size());
  if (static_cast<double>(strangers) > (2 * expected) + 5) {
    context.warn(fmt::format(
        "{}: {} with a category that the original lacks ({}); if that is another spelling, mend "
        "it, or the risks read too low",
        where, counted(strangers, "row"), first_few(strange, 3)));
  }
  table.add(model.name(), std::move(codes), ColumnType::categorical, std::move(levels));
}

std::vector<double> numbers_of_labels(const ColumnView& column, const std::string& where,
                                      const tables::Format& format, const Context& context) {
  const auto number = [&](std::string_view text) { return number_in(text, format); };
  std::vector<double> meanings;
  Texts ranges;
  for (const std::string& label : column.levels()) {
    const bool withheld = label == LEAKLAB_GAP || label == "*" || tables::is_missing_number(label);
    const auto middle = withheld ? unknown : risk::middle_of(label, number);
    need(middle.has_value(),
         "{}: \"{}\" is no number, date or range, as the original's cells are; correct it, name it "
         "in ‹na›, or leave the column out of ‹columns›",
         where, label);
    meanings.push_back(middle.value_or(unknown));
    if (!withheld && !number(label)) ranges.push_back(in_quotes(label));
  }
  if (!ranges.empty()) {
    context.warn(where + ": took ranges such as " + ranges.front() + " for their middles");
  }
  std::vector<double> values(column.values().size());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = meanings[column.code(row)];
  return values;
}

void warn_of_other_scale(const std::vector<double>& values, const ColumnView& model,
                         const std::string& where, const Context& context) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const double value : model.values()) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  const auto known = std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
  const auto outside =
      std::ranges::count_if(values, [&](double value) { return value < least || value > most; });
  // Noise alone puts half of the values at an end outside.
  if (4 * outside <= 3 * known) return;
  context.warn(where +
               ": most values lie outside the original's range; if they have another unit or "
               "coding, mend it, or the risks read too low");
}

}  // namespace

std::vector<std::optional<std::size_t>> namesakes(const Texts& names, const Texts& others) {
  std::vector<std::optional<std::size_t>> places(names.size());
  const auto owners = matches(others, names, &name_key);
  for (std::size_t other = 0; other < others.size(); ++other) {
    const std::size_t owner = owners[other].value_or(names.size());
    if (owner < names.size() && (!places[owner] || others[other] == names[owner]))
      places[owner] = other;
  }
  return places;
}

void add_respelled(Frame& table, const ColumnView& column, const ColumnView& model,
                   const std::string& label, const tables::Format& format, const Context& context) {
  const std::string where = label + ", column " + in_quotes(column.name());
  if (model.categorical()) {
    add_categories(table, column, model, where, format, context);
    return;
  }
  std::vector<double> values = column.categorical()
                                   ? numbers_of_labels(column, where, format, context)
                                   : std::vector(column.values().begin(), column.values().end());
  warn_of_other_scale(values, model, where, context);
  table.add(model.name(), std::move(values));
}

}  // namespace leaklab::host
