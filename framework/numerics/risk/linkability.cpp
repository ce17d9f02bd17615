#include <fmt/format.h>

#include "risk/attacks.hpp"
#include "risk/lookalikes.hpp"

namespace leaklab::risk {
namespace {

struct Parts {
  std::string name;
  Places first;
  Places second;
};

std::vector<Parts> parts_to_link(const Lineup& lineup, const Options& options, Random& random) {
  const Places& all = lineup.released_fields();
  if (all.size() < 2) throw Skipped("linking needs two released columns");
  const Places known = released_among(lineup, lineup.places_of(options.known));
  const Places secret = released_among(lineup, lineup.places_of(options.secret), known);
  std::vector<Parts> parts;
  if (!known.empty() && known.size() < all.size())
    parts.push_back({"known columns to the rest", known, released_among(lineup, all, known)});
  if (!known.empty() && !secret.empty() && known.size() + secret.size() < all.size())
    parts.push_back({"known columns to the secret", known, secret});
  if (!parts.empty()) return parts;
  for (std::size_t split = 1; split <= (all.size() == 2 ? 1 : 3); ++split) {
    Places order = all;
    random.shuffle(order);
    const auto middle = order.begin() + (std::ssize(order) / 2);
    parts.push_back(
        {fmt::format("random halves {}", split), {order.begin(), middle}, {middle, order.end()}});
  }
  return parts;
}

bool share_a_row(std::span<const Match> first, std::span<const Match> second) {
  return std::ranges::find_first_of(first, second, {}, &Match::row, &Match::row) != first.end();
}

}  // namespace

Places released_among(const Lineup& lineup, Places from, const Places& without) {
  std::erase_if(from, [&](std::size_t field) {
    return !lineup.fields()[field].released || std::ranges::count(without, field) > 0;
  });
  return from;
}

Finding linkability(const Lineup& lineup, const Options& options, Context& context) {
  constexpr std::size_t shortlist = 10;
  const std::vector<Row> people = lineup.sample(options.max_rows);
  const auto look_up = [&](const Places& fields) {
    // Among equal rows the first are found, so one order for both parts would link them for free.
    std::vector<Row> rows = every_released_row(lineup);
    context.random().shuffle(rows);
    return Lookalikes(lineup, fields, std::move(rows)).nearest(people, shortlist, context);
  };
  std::vector<Attempt> attempts;
  for (const Parts& parts : parts_to_link(lineup, options, context.random())) {
    const Matches first = look_up(parts.first);
    const Matches second = look_up(parts.second);
    for (const std::size_t count : {std::size_t{1}, first.each}) {
      Attempt& made =
          attempts.emplace_back(Attempt{fmt::format("{}, nearest {}", parts.name, count)});
      for (std::size_t i = 0; i < people.size(); ++i) {
        made.count(lineup, people[i],
                   share_a_row(first.of(i).first(count), second.of(i).first(count)));
      }
    }
  }
  return conclude(std::move(attempts), options.confidence);
}

}  // namespace leaklab::risk
