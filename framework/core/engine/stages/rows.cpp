#include "stages/rows.hpp"

#include "tally/blocks.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

Sample with_known_labels(Sample sample, const LoadedSource& source, const Bench& bench) {
  if (!source.has_gaps()) return sample;
  columns::UsableRows usable(sample.data.rows());
  usable.leave_out_gaps(sample.secret, source.gaps());
  usable.leave_out_gaps(sample.target, source.gaps());
  const std::vector<std::size_t> rows = usable.rows();
  need(!rows.empty(), "there is nothing to fit on: {}", usable.loss());
  if (!usable.all()) {
    bench.context("").warn("a fit needs the secret and the target, and so " + usable.loss() +
                           "; ‹missing = \"keep\"› makes a missing category or bin one more");
  }
  return {columns::table_of_rows(sample.secret, rows), take_rows(sample.data, rows),
          columns::table_of_rows(sample.target, rows), sample.blocks.of_rows(rows)};
}

}  // namespace

Rows::Rows(const LoadedSource& source, std::size_t samples, std::int64_t seed, std::size_t repeat)
    : source_(source),
      count_(source.rows_for(samples)),
      key_(std::to_string(seed) + "|" + std::to_string(repeat) + "|" + source.identity() + "|" +
           std::to_string(count_)) {}

Sample Rows::drawn(const std::string& purpose, const Bench& bench) const {
  Context context = bench.context(key_ + "|" + purpose);
  return source_.draw(count_, context);
}

std::vector<std::size_t> Rows::order(std::size_t count) const {
  Random random = seeded_stream(key_ + "|shuffle");
  auto places =
      tally::shuffled_by_block(source_.blocks(), source_.population()->data.rows(), random);
  places.resize(count);
  return places;
}

Sample Rows::shuffled(std::size_t first, std::size_t count) const {
  if (source_.arrangement() == key_) {
    const Sample& all = *source_.population();
    Sample part{slice_rows(all.secret, first, count), slice_rows(all.data, first, count),
                slice_rows(all.target, first, count)};
    if (source_.independent()) return part;
    const auto places = order(first + count);
    part.blocks = source_.blocks_at(std::span(places).subspan(first), part);
    return part;
  }
  const auto places = order(first + count);
  return at(std::span(places).subspan(first));
}

Sample Rows::at(std::span<const std::size_t> places) const {
  Sample sample = source_.rows_at(places);
  sample.blocks = source_.blocks_at(places, sample);
  return sample;
}

std::size_t Rows::edge_near(std::size_t place) const {
  const std::vector<std::uint32_t>& block = source_.blocks().of_row;
  if (place >= block.size()) return place;
  const auto places = order(block.size());
  std::size_t first = place;
  std::size_t last = place;
  while (first > 0 && block[places[first - 1]] == block[places[place]]) --first;
  while (last < places.size() && block[places[last]] == block[places[place]]) ++last;
  return first > 0 && (place - first <= last - place || last == places.size()) ? first : last;
}

Sample Rows::training_blocks(std::size_t part, std::size_t parts) const {
  const std::size_t all = source_.population()->data.rows();
  const std::size_t judged = edge_near(all - (all / 2));
  const auto edge = [&](std::size_t index) {
    return edge_near(judged + (index * (all - judged) / parts));
  };
  const auto places = order(all);
  const auto own = std::span(places).first(edge(part + 1)).subspan(edge(part));
  std::vector<std::size_t> rows(own.begin(), own.end());
  dependent::keep_apart(rows, std::span(places).first(edge(part)), source_.blocks());
  if (rows.empty()) {
    throw Skipped(
        "there are too few groups, or stretches of time, both to fit and to judge a mechanism");
  }
  rows.resize(std::min(rows.size(), count_));
  return at(rows);
}

Sample Rows::judged(bool learns, const Bench& bench) const {
  if (source_.population() == nullptr) return drawn("draw", bench);
  const std::size_t all = source_.population()->data.rows();
  return shuffled(0, learns ? std::min(count_, edge_near(all - (all / 2))) : count_);
}

std::vector<Sample> Rows::training(std::size_t parts, const Bench& bench) const {
  std::vector<Sample> samples;
  for (std::size_t part = 0; part < parts; ++part) {
    if (source_.population() == nullptr) {
      samples.push_back(drawn("training " + std::to_string(part), bench));
      continue;
    }
    if (!source_.independent()) {
      samples.push_back(with_known_labels(training_blocks(part, parts), source_, bench));
      continue;
    }
    const std::size_t all = source_.population()->data.rows();
    const std::size_t each = std::min(count_, all / 2 / parts);
    if (each == 0) throw Skipped("there are too few rows both to fit and to judge a mechanism");
    samples.push_back(with_known_labels(shuffled(all - ((part + 1) * each), each), source_, bench));
  }
  return samples;
}

Sample Rows::all() const { return shuffled(0, source_.population()->data.rows()); }

}  // namespace leaklab::host
