#include "stages/rows.hpp"

#include "evidence/words.hpp"
#include "stages/checks.hpp"
#include "stages/subject.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t default_samples = 10'000;

}  // namespace

LoadedSource::LoadedSource(const Entry& entry, const Bench& bench)
    : use_(entry.steps.front()), identity_(entry.identity), include_target_(entry.include_target) {
  Context context = bench.context(identity_);
  source_ = make<Source>(use_, context);
  if (!source_.has(LEAKLAB_ABILITY_POPULATION)) return;
  const Sample& all = population_.emplace(draw(source_.population(context), context));
  if (source_.has(LEAKLAB_ABILITY_EXACT_SECRET)) {
    exact_secret_ = source_.exact_secret(context);
    check_frame(exact_secret_, all.secret.rows(), "the source's exact secret");
  }
  subject_ = subject_of_table(all.secret, exact_secret_);
  const Value* bins = use_.settings.find("secret_bins");
  if (bins != nullptr && !source_.has(LEAKLAB_ABILITY_EXACT_SECRET)) {
    subject_.about = binned_text(subject_.about, to_display(*bins));
    context.warn("leakage is judged about " + subject_.about +
                 ", and no budget covers the exact values, which this source does not give");
  }
  if (const auto name = constant_column(all.secret)) {
    context.warn("the secret \"" + *name +
                 "\" does not vary in these rows, so they cannot show what leaks about it");
  }
}

Subject LoadedSource::subject(FrameView secret) const {
  return population_ ? subject_ : subject_of_draw(secret);
}

Sample LoadedSource::draw(std::size_t rows, Context& context) const {
  Sample sample = source_.draw(rows, context);
  check_frame(sample.secret, rows, "the source's secret");
  check_frame(sample.data, rows, "the source's data");
  if (sample.target.columns() > 0) check_frame(sample.target, rows, "the source's target");
  if (!include_target_) return sample;
  if (sample.target.columns() == 0) throw BadInput(R"("include_target" needs a "target")");
  for (const ColumnView column : sample.target) {
    need(!sample.data.view().find(column.name()), "the target \"{}\" is among the data already",
         column.name());
  }
  sample.data.builder().copy(sample.target);
  return sample;
}

std::size_t LoadedSource::rows_for(std::size_t samples) const {
  if (!population_) return samples == 0 ? default_samples : samples;
  const std::size_t all = population_->data.rows();
  need(samples <= all,
       "\"samples\" is {}, but the source has only {} rows; leave it out to use them all", samples,
       all);
  return samples == 0 ? all : samples;
}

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
  auto places = seeded_stream(key_ + "|shuffle").permutation(source_.population()->data.rows());
  places.resize(count);
  return places;
}

Sample Rows::shuffled(std::size_t first, std::size_t count) const {
  const auto places = order(first + count);
  return sample_at(*source_.population(), std::span(places).subspan(first));
}

Sample Rows::judged(bool learns, const Bench& bench) const {
  if (source_.population() == nullptr) return drawn("draw", bench);
  const std::size_t all = source_.population()->data.rows();
  return shuffled(0, learns ? std::min(count_, all - (all / 2)) : count_);
}

std::vector<Sample> Rows::training(std::size_t parts, const Bench& bench) const {
  std::vector<Sample> samples;
  for (std::size_t part = 0; part < parts; ++part) {
    if (source_.population() == nullptr) {
      samples.push_back(drawn("training " + std::to_string(part), bench));
      continue;
    }
    const std::size_t all = source_.population()->data.rows();
    const std::size_t each = std::min(count_, all / 2 / parts);
    if (each == 0) throw Skipped("there are too few rows both to fit and to judge a mechanism");
    samples.push_back(shuffled(all - ((part + 1) * each), each));
  }
  return samples;
}

Sample Rows::all() const { return shuffled(0, source_.population()->data.rows()); }

}  // namespace leaklab::host
