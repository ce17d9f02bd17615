#include <fmt/format.h>
#include <fmt/ranges.h>

#include "risk/attacks.hpp"
#include "risk/lookalikes.hpp"

namespace leaklab::risk {
namespace {

constexpr std::size_t most_default_secrets = 32;
constexpr std::size_t voters = 8;

std::vector<Row> with_value(std::vector<Row> rows, const Field& field) {
  std::erase_if(rows, [&](Row row) { return std::isnan(field.values[row]); });
  return rows;
}

Places secrets_to_guess(const Lineup& lineup, const Options& options, Context& context) {
  if (!options.secret.empty()) return lineup.places_of(options.secret);
  Places secrets =
      released_among(lineup, lineup.released_fields(), lineup.places_of(options.known));
  if (secrets.size() > most_default_secrets) {
    context.warn(fmt::format("inference tries {} of the {} columns; name those that are ‹secret›",
                             most_default_secrets, secrets.size()));
    context.random().shuffle(secrets);
    secrets.resize(most_default_secrets);
    std::ranges::sort(secrets);
  }
  return secrets;
}

class Guesser {
 public:
  Guesser(const Lineup& lineup, const Field& secret, double tolerance)
      : lineup_(lineup), secret_(secret), tolerance_(tolerance) {}

  // For each person, the row of the lineup whose secret is taken for theirs.
  std::vector<Row> guesses(const std::vector<Row>& people, const Places& known,
                           const Context& context) const {
    std::vector<Row> rows = every_released_row(lineup_);
    if (secret_.released) rows = with_value(std::move(rows), secret_);
    if (rows.empty() || people.empty()) return {};
    std::vector<Row> found;
    for (const Match& match : Lookalikes(lineup_, known, rows).nearest(people, 1, context).all)
      found.push_back(match.row);
    if (secret_.released) return found;
    const Matches alike =
        Lookalikes(lineup_, lineup_.released_fields(), with_value(every_person(lineup_), secret_))
            .nearest(found, voters, context);
    if (alike.each < 2) return {};
    for (std::size_t i = 0; i < people.size(); ++i) found[i] = vote(alike.of(i), people[i]);
    return found;
  }

  bool agree(Row first, Row second) const {
    if (secret_.categorical) return secret_.values[first] == secret_.values[second];
    return std::abs(secret_.placed[first] - secret_.placed[second]) <= tolerance_ / 2;
  }

 private:
  // The attacker does not know the person's own secret.
  Row vote(std::span<const Match> alike, Row person) const {
    Row winner = 0;
    std::ptrdiff_t most = 0;
    for (const Match& candidate : alike) {
      if (candidate.row == person) continue;
      const auto votes = std::ranges::count_if(alike, [&](const Match& other) {
        return other.row != person && agree(candidate.row, other.row);
      });
      if (votes > most) std::tie(most, winner) = std::pair(votes, candidate.row);
    }
    return winner;
  }

  const Lineup& lineup_;
  const Field& secret_;
  double tolerance_;
};

}  // namespace

Finding inference(const Lineup& lineup, const Options& options, Context& context) {
  const Places given =
      options.known.empty() ? lineup.released_fields() : lineup.places_of(options.known);
  const Places named = lineup.places_of(options.secret);
  const Places secrets = secrets_to_guess(lineup, options, context);
  if (secrets.empty()) throw Skipped("every released column is ‹known›, so none is left to guess");
  std::vector<Attempt> attempts;
  std::vector<std::string> plain_to_all;
  for (const std::size_t place : secrets) {
    const Field& secret = lineup.fields()[place];
    const Places known = released_among(lineup, given, named.empty() ? Places{place} : named);
    if (known.empty()) throw Skipped("the attacker knows no released column to find a row by");
    if (!secret.released && known.size() == lineup.released_fields().size()) {
      context.warn(fmt::format(
          "the release lacks \"{}\", and has no column that the attacker is not taken to know, so "
          "it can add little; name fewer as ‹known›",
          secret.name));
    }
    const std::vector<Row> people = with_value(lineup.sample(options.max_rows), secret);
    const Guesser guesser(lineup, secret, options.tolerance);
    const std::vector<Row> guesses = guesser.guesses(people, known, context);
    Attempt& made = attempts.emplace_back(Attempt{secret.name});
    for (std::size_t i = 0; i < guesses.size(); ++i)
      made.count(lineup, people[i], guesser.agree(people[i], guesses[i]));
    if (is_saturated(made)) plain_to_all.push_back('"' + secret.name + '"');
  }
  if (!plain_to_all.empty() && !named.empty()) {
    context.warn(fmt::format(
        "the attack guesses {} for over 90% of the control too, so the risk beyond that says "
        "little of how well it is hidden",
        fmt::join(plain_to_all, ", ")));
  }
  return conclude(std::move(attempts), options.confidence);
}

}  // namespace leaklab::risk
