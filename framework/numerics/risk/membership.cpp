#include "risk/membership.hpp"

namespace leaklab::risk {
namespace {

constexpr std::size_t crowd = 4;  // the other people whose distances tell how crowded a place is
constexpr auto by_near_copy = "near copy";
constexpr auto by_rare_value = "rare value";

float mean_distance(std::span<const Match> matches) {
  float sum = 0;
  for (const Match& match : matches) sum += match.distance;
  return sum / static_cast<float>(matches.size());
}

// Every field, then every pair and every triple, or a random choice of those.
std::vector<Places> small_sets(std::size_t fields, Random& random) {
  constexpr std::size_t most_of_a_size = 120;
  std::vector<Places> all;
  std::vector<Places> last{{}};
  for (std::size_t size = 1; size <= 3; ++size) {
    std::vector<Places> grown;
    for (const Places& set : last) {
      for (std::size_t next = set.empty() ? 0 : set.back() + 1; next < fields; ++next) {
        grown.emplace_back(set).push_back(next);
      }
    }
    random.shuffle(grown);
    grown.resize(std::min(grown.size(), most_of_a_size));
    all.insert(all.end(), grown.begin(), grown.end());
    last = std::move(grown);
  }
  return all;
}

// The log odds of the released count in the person's cell, taken for Poisson, with the person among
// its sources or not. One cell may say only so much, since the release's model may be poor.
std::vector<float> frequencies(const Lineup& lineup, Context& context) {
  constexpr double most_of_a_cell = 3;
  const double member_share = Hits{lineup.members(), lineup.people()}.share();
  const double rows_a_member = Hits{lineup.released(), lineup.members()}.share();
  std::vector<columns::Groups> bands;
  for (const std::size_t field : lineup.released_fields()) bands.push_back(lineup.bands_of(field));
  std::vector<float> scores(lineup.people());
  for (const Places& set : small_sets(bands.size(), context.random())) {
    context.stop_if_cancelled();
    columns::Groups cells = bands[set[0]];
    for (std::size_t i = 1; i < set.size(); ++i) cells = columns::crossed(cells, bands[set[i]]);
    const Census census(cells, lineup.people());
    std::vector<float> odds(cells.count);
    for (std::size_t cell = 0; cell < cells.count; ++cell) {
      if (census.people[cell] == 0) continue;
      const double sources = (member_share * (census.people[cell] - 1)) + 0.5;
      const double ratio = (census.released[cell] * std::log1p(1 / sources)) - rows_a_member;
      odds[cell] = static_cast<float>(std::min(ratio, most_of_a_cell));
    }
    for (std::size_t person = 0; person < scores.size(); ++person)
      scores[person] += odds[cells.of_row[person]];
  }
  return scores;
}

}  // namespace

Membership::Membership(const Lineup& lineup, Context& context) : lineup_(lineup) {
  const std::vector<Row> people = every_person(lineup);
  const Places& fields = lineup.released_fields();
  released_ = Lookalikes(lineup, fields, every_released_row(lineup)).nearest(people, 1, context);
  others_ = Lookalikes(lineup, fields, people).nearest(people, crowd + 1, context);
  // In crowded places some row is very near by chance. More slack looks past those.
  add(by_near_copy, closeness(0.05F));
  add("near an outlier", closeness(1));
  add(by_rare_value, rare_values());
  add("frequencies", frequencies(lineup, context));
}

void Membership::add(std::string name, std::vector<float> scores) {
  std::vector<Row> ranking = ranked(scores);
  attacks_.push_back({std::move(name), std::move(scores), std::move(ranking)});
}

// `slack`, in usual distances between people, is added to both sides of the ratio.
std::vector<float> Membership::closeness(float slack) const {
  std::vector<float> scores(lineup_.people());
  for (std::size_t person = 0; person < scores.size(); ++person)
    scores[person] = mean_distance(others_.of(person).subspan(1));
  const double usual =
      std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
  const float added = usual > 0 ? slack * static_cast<float>(usual) : 1;
  for (std::size_t person = 0; person < scores.size(); ++person)
    scores[person] = (scores[person] + added) / (released_.of(person)[0].distance + added);
  return scores;
}

// A value counts for more in a column where few people's own values come back.
std::vector<float> Membership::rare_values() {
  std::vector<float> scores(lineup_.people());
  std::vector<float> heaviest(scores.size());
  rare_field_.resize(scores.size());
  for (const std::size_t field : lineup_.released_fields()) {
    const columns::Groups values = lineup_.values_of(field);
    const Census census(values, lineup_.people());
    std::vector<Row> shown;
    for (Row person = 0; person < scores.size(); ++person) {
      const Row value = values.of_row[person];
      if (census.people[value] == 1 && census.released[value] > 0) shown.push_back(person);
    }
    for (const Row person : shown) {
      const auto weight = static_cast<float>(-std::log(Hits{shown.size(), scores.size()}.share()));
      scores[person] += weight;
      if (weight < heaviest[person]) continue;
      heaviest[person] = weight;
      rare_field_[person] = field;
    }
  }
  return scores;
}

Finding Membership::finding(double confidence) const {
  std::vector<Attempt> attempts;
  for (const Attack& attack : attacks_) {
    std::ranges::move(attempts_at_thresholds(attack.name, lineup_, attack.ranking),
                      std::back_inserter(attempts));
  }
  return conclude(std::move(attempts), confidence);
}

Curve Membership::trade_off_of(const Finding& found) const {
  const auto best = std::ranges::find(attacks_, found.attempts[found.best].attack, &Attack::name);
  return trade_off(lineup_, best->ranking);
}

Exposed Membership::exposure(const Attack& attack, Row person) const {
  Hits as_high{1, lineup_.control() + 1};
  for (const Row other : attack.ranking) {
    if (attack.scores[other] < attack.scores[person]) break;
    as_high.hit += lineup_.is_member(other) ? 0 : 1;
  }
  const Match nearest = released_.of(person)[0];
  return {lineup_.row_of_member(person),
          attack.name,
          attack.name == by_rare_value ? lineup_.fields()[rare_field_[person]].name : "",
          nearest.row - lineup_.people(),
          nearest.distance / static_cast<double>(lineup_.released_fields().size()),
          lineup_.control() > 0 ? as_high.share() : unknown};
}

std::vector<Exposed> Membership::most_exposed(std::size_t count, const Finding& found) const {
  const bool proven = found.risk.low > 0;
  // Of a column in which more than a few people's values come back, they do so by nature.
  const double rare_enough =
      proven ? 0 : std::log(std::min(100.0, static_cast<double>(lineup_.people()) / 4));
  std::vector<Exposed> exposed;
  std::vector<bool> listed(lineup_.people());
  for (std::size_t rank = 0; rank < lineup_.people(); ++rank) {
    for (const Attack& attack : attacks_) {
      if (exposed.size() == count) return exposed;
      const Row person = attack.ranking[rank];
      const bool rare = attack.name == by_rare_value;
      const bool names_rows = proven ? attack.name == found.attempts[found.best].attack
                                     : rare || attack.name == by_near_copy;
      if (!names_rows || listed[person] || !lineup_.is_member(person)) continue;
      if (rare && attack.scores[person] <= rare_enough) continue;
      listed[person] = true;
      exposed.push_back(exposure(attack, person));
    }
  }
  return exposed;
}

Copies Membership::copies() const {
  constexpr float times_nearer = 3;
  columns::Groups rows = columns::one_group(lineup_.people() + lineup_.released());
  for (const std::size_t field : lineup_.released_fields())
    rows = columns::crossed(rows, lineup_.values_of(field));
  const Census census(rows, lineup_.people());
  const double rows_a_person = Hits{lineup_.released(), lineup_.people()}.share();
  Attempt exact;
  Attempt near;
  double exact_expected = 0;
  double near_expected = 0;
  for (std::size_t person = 0; person < lineup_.people(); ++person) {
    const auto others = others_.of(person);
    const Row row = rows.of_row[person];
    exact.count(lineup_, person, census.released[row] > 0);
    near.count(lineup_, person,
               times_nearer * released_.of(person)[0].distance < others[1].distance);
    // The other people stand in for a fresh sample, which may be of another size.
    exact_expected += std::min((census.people[row] - 1) * rows_a_person, 1.0);
    if (times_nearer * others[1].distance < others[2].distance) near_expected += rows_a_person;
  }
  if (lineup_.control() > 0) {
    return {exact.members.share(), near.members.share(), exact.control.share(),
            near.control.share()};
  }
  const auto people = static_cast<double>(lineup_.people());
  return {exact.members.share(), near.members.share(), exact_expected / people,
          std::min(near_expected / people, 1.0)};
}

}  // namespace leaklab::risk
