#include <fmt/format.h>

#include "risk/attacks.hpp"

namespace leaklab::risk {
namespace {

// The attacker writes one description for each released row: the first that fits no other.
class Descriptions {
 public:
  explicit Descriptions(const Lineup& lineup)
      : lineup_(lineup), written_(lineup.released()), hit_(lineup.people()) {}

  void write(const columns::Groups& cells, bool once_a_row) {
    const std::size_t people = lineup_.people();
    const Census census(cells, people);
    std::vector<bool> used(cells.count);
    for (std::size_t row = 0; row < written_.size(); ++row) {
      const Row cell = cells.of_row[people + row];
      if (census.released[cell] != 1 || (once_a_row && written_[row])) continue;
      used[cell] = true;
      written_[row] = true;
    }
    for (std::size_t person = 0; person < people; ++person) {
      const Row cell = cells.of_row[person];
      if (used[cell] && census.people[cell] == 1) hit_[person] = true;
    }
  }

  Attempt attempt(std::string name) const {
    Attempt made{std::move(name)};
    for (std::size_t person = 0; person < hit_.size(); ++person)
      made.count(lineup_, person, hit_[person]);
    return made;
  }

 private:
  const Lineup& lineup_;
  std::vector<bool> written_;
  std::vector<bool> hit_;
};

}  // namespace

Finding singling_out(const Lineup& lineup, const Options& options, Context& context) {
  constexpr std::size_t tries = 16;  // sets of columns of one size
  constexpr std::size_t widest = 32;
  std::vector<columns::Groups> bands;
  Descriptions exact(lineup);
  Descriptions extreme(lineup);
  columns::Groups whole = columns::one_group(lineup.people() + lineup.released());
  for (const std::size_t field : lineup.released_fields()) {
    const columns::Groups values = lineup.values_of(field);
    exact.write(values, false);
    whole = columns::crossed(whole, values);
    extreme.write(bands.emplace_back(lineup.bands_of(field)), false);
  }
  Descriptions row(lineup);
  row.write(whole, true);
  std::vector attempts{exact.attempt("one exact value"), row.attempt("the exact row"),
                       extreme.attempt("1 column")};
  const std::size_t most = std::min(bands.size(), widest);
  for (std::size_t size = 1; size < most;) {
    size = std::min(size + ((size + 1) / 2), most);
    Descriptions some(lineup);
    for (std::size_t tried = 0; tried < (size == bands.size() ? 1 : tries); ++tried) {
      context.stop_if_cancelled();
      const std::vector<std::size_t> order = context.random().permutation(bands.size());
      columns::Groups cells = bands[order[0]];
      for (std::size_t i = 1; i < size; ++i) cells = columns::crossed(cells, bands[order[i]]);
      some.write(cells, true);
    }
    attempts.push_back(some.attempt(fmt::format("{} columns", size)));
  }
  return conclude(std::move(attempts), options.confidence);
}

}  // namespace leaklab::risk
