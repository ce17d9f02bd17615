#include "risk/lineup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "columns/gaps.hpp"
#include "columns/order.hpp"
#include "risk/ranges.hpp"

namespace leaklab::risk {
namespace {

constexpr float farthest_place = 1e5F;  // single precision still tells units apart here
constexpr float place_of_gap = -2 * farthest_place;
constexpr double bands_a_unit = 6;  // a third of a standard deviation each

using Codes = std::map<std::string, double>;

// A released number may have become a range, and a released category a number.
std::vector<double> values_like(FrameView table, const Field& field, Codes& codes) {
  const auto found = table.find(field.name);
  if (!found) throw BadInput("the control lacks the column \"" + field.name + "\"");
  const ColumnView column = table[*found];
  const auto code_of = [&](const std::string& label) {
    if (label == LEAKLAB_GAP) return unknown;
    if (!field.categorical) return middle_of(label, &plain_number).value_or(unknown);
    return codes.emplace(label, static_cast<double>(codes.size())).first->second;
  };
  std::vector<double> meanings;
  for (const std::string& label : column.levels()) meanings.push_back(code_of(label));
  const std::vector<bool> marked = columns::marked_rows(table, field.name);
  std::vector<double> values(table.rows(), unknown);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (marked[row] || std::isnan(column[row])) continue;
    if (column.categorical()) {
      values[row] = meanings[column.code(row)];
    } else {
      values[row] = field.categorical ? code_of(fmt::format("{}", column[row])) : column[row];
    }
  }
  return values;
}

// The commonest comes first, so that a code tells neither how a label is spelled nor who has it.
void number_by_frequency(Field& field, std::size_t count) {
  std::vector<std::size_t> sizes(count);
  std::vector<std::size_t> order;
  for (const double code : field.values) {
    if (!std::isnan(code) && sizes[static_cast<std::size_t>(code)]++ == 0)
      order.push_back(static_cast<std::size_t>(code));
  }
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t code) { return sizes[code]; });
  std::vector<double> codes(count);
  for (std::size_t i = 0; i < order.size(); ++i) codes[order[i]] = static_cast<double>(i);
  for (double& code : field.values) {
    if (!std::isnan(code)) code = codes[static_cast<std::size_t>(code)];
  }
}

// With the outer hundredths drawn in, so that one wild value does not squash the rest.
double spread_of(const std::vector<double>& ascending) {
  for (const std::size_t cut : {ascending.size() / 100, std::size_t{0}}) {
    const double low = ascending[cut];
    const double high = ascending[ascending.size() - 1 - cut];
    if (low == high) continue;
    const double width = (high / 2) - (low / 2);  // halves cannot overflow
    double sum = 0;
    double squares = 0;
    for (const double value : ascending) {
      const double share = ((std::clamp(value, low, high) / 2) - (low / 2)) / width;
      sum += share;
      squares += share * share;
    }
    const auto count = static_cast<double>(ascending.size());
    return 2 * std::sqrt((squares / count) - (sum * sum / (count * count))) * width;
  }
  return 1;
}

void place(Field& field, std::size_t people) {
  std::vector<double> known;
  if (!field.categorical) {
    std::ranges::copy_if(std::span(field.values).first(people), std::back_inserter(known),
                         [](double value) { return !std::isnan(value); });
    std::ranges::sort(known);
  }
  const double centre = known.empty() ? 0 : known[known.size() / 2];
  const double spread = known.empty() ? 1 : spread_of(known);
  field.placed.reserve(field.values.size());
  for (const double value : field.values) {
    const double scaled = field.categorical ? value
                                            : std::clamp<double>((value - centre) / spread / 2,
                                                                 -farthest_place, farthest_place);
    field.placed.push_back(std::isnan(value) ? place_of_gap : static_cast<float>(scaled));
  }
}

columns::Groups groups_of_values(const std::vector<double>& values) {
  const columns::Sorted order = columns::sorted(values);
  columns::Groups groups{std::vector<Row>(values.size())};
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i)
      groups.of_row[order.rows[i]] = static_cast<Row>(groups.count);
    ++groups.count;
  });
  return groups;
}

}  // namespace

Lineup::Lineup(FrameView members, FrameView control, FrameView release, Random& random)
    : members_(members.rows()),
      released_(release.rows()),
      origins_(random.permutation(members.rows() + control.rows())) {
  for (const ColumnView column : columns::without_marks(members)) {
    Field field{
        column.name(), column.categorical(), release.find(column.name()).has_value(), {}, {}};
    Codes codes;
    std::vector<double> real = values_like(members, field, codes);
    if (control.columns() > 0)
      std::ranges::copy(values_like(control, field, codes), std::back_inserter(real));
    for (const std::size_t origin : origins_) field.values.push_back(real[origin]);
    if (field.released)
      std::ranges::copy(values_like(release, field, codes), std::back_inserter(field.values));
    if (field.categorical) number_by_frequency(field, codes.size());
    place(field, people());
    fields_.push_back(std::move(field));
  }
  std::ranges::stable_sort(fields_, {}, [](const Field& field) {
    std::string name = field.name;
    for (char& letter : name) {
      if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return name;
  });
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].released) released_fields_.push_back(i);
  }
  if (released_fields_.empty()) throw Skipped("the release has none of the data's columns");
}

Places Lineup::places_of(const std::vector<std::string>& names) const {
  Places places;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(fields_, name, &Field::name);
    if (found == fields_.end()) {
      throw BadInput(fmt::format("there is no column \"{}\"; there are {}", name,
                                 fmt::join(names_of(columns::every_place(fields_.size())), ", ")));
    }
    places.push_back(static_cast<std::size_t>(found - fields_.begin()));
  }
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

std::vector<std::string> Lineup::names_of(const Places& places) const {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const std::size_t field : places) names.push_back(fields_[field].name);
  return names;
}

columns::Groups Lineup::values_of(std::size_t field) const {
  std::vector<double> values = fields_[field].values;
  const double least = std::numeric_limits<double>::lowest();
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, least);
  return groups_of_values(values);
}

columns::Groups Lineup::bands_of(std::size_t field) const {
  std::vector<double> bands;
  bands.reserve(fields_[field].placed.size());
  for (const float at : fields_[field].placed) bands.push_back(std::round(at * bands_a_unit) + 0.0);
  return groups_of_values(bands);
}

std::vector<Row> Lineup::sample(std::size_t most_of_each) const {
  std::array<std::size_t, 2> taken{};
  std::vector<Row> chosen;
  for (Row person = 0; person < people(); ++person) {
    if (taken.at(is_member(person) ? 1 : 0)++ < most_of_each) chosen.push_back(person);
  }
  return chosen;
}

Census::Census(const columns::Groups& groups, std::size_t people_count)
    : people(groups.count), released(groups.count) {
  for (std::size_t row = 0; row < groups.of_row.size(); ++row)
    ++(row < people_count ? people : released)[groups.of_row[row]];
}

}  // namespace leaklab::risk
