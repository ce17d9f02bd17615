#include "stages/source.hpp"

#include <leaklab/abilities.hpp>

#include "certificate/known.hpp"
#include "evidence/words.hpp"
#include "stages/checks.hpp"
#include "stages/dependent_rows.hpp"
#include "stages/subject.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t default_samples = 10'000;

void add_target_to_data(Sample& sample) {
  if (sample.target.columns() == 0) throw BadInput(R"("include_target" needs a "target")");
  for (const ColumnView column : sample.target) {
    need(!sample.data.view().find(column.name()), "the target \"{}\" is among the data already",
         column.name());
  }
  sample.data.builder().copy(sample.target);
}

void check_sample(const Sample& sample, std::size_t rows) {
  check_frame(sample.secret, rows, "the source's secret");
  check_frame(sample.data, rows, "the source's data");
  if (sample.target.columns() > 0) check_frame(sample.target, rows, "the source's target");
}

Blocks blocks_in(const dependent::Layout& layout, const Sample& sample) {
  return dependent::blocks_of(
      layout, side_by_side(side_by_side(sample.secret, sample.target), sample.data));
}

// Stands in for the source that handed its rows over.
class HeldTable {
 public:
  HeldTable(const LoadedSource& source, bool with_gaps) : source_(source), with_gaps_(with_gaps) {}

  bool offers(std::string_view ability) const {
    if (ability == LEAKLAB_ABILITY_INFORMATION) return source_.information().has_value();
    return ability != LEAKLAB_ABILITY_EXACT_SECRET || source_.exact_secret().columns() > 0;
  }

  std::size_t population() const {
    const Sample& all = *source_.population();
    return with_gaps_ || !source_.has_gaps() ? all.data.rows() : usable(all).size();
  }

  double information() const { return source_.information().value_or(unknown); }

  Frame exact_secret() const {
    return columns::table_of_rows(source_.exact_secret(), usable(whole()));
  }

  void draw(std::size_t count, const SampleBuilder& sample, Context& /*context*/) const {
    const Sample all = whole();
    std::vector<std::size_t> rows = usable(all);
    need(count <= rows.size(), "the table has {} usable rows, not {}", rows.size(), count);
    rows.resize(count);
    const auto give = [&](FrameView frame, const FrameBuilder& builder) {
      const Frame plain = with_gaps_ ? side_by_side(frame, {}) : columns::without_marks(frame);
      builder.copy(take_rows(plain, rows).view());
    };
    Frame data;
    for (const ColumnView column : all.data) {
      if (!source_.include_target() || !all.target.view().find(columns::marked_name(column))) {
        data.borrow(column);
      }
    }
    give(all.secret, sample.secret);
    give(data, sample.data);
    give(all.target, sample.target);
  }

 private:
  Sample whole() const {
    return source_.rows_at(columns::every_place(source_.population()->data.rows()));
  }

  std::vector<std::size_t> usable(const Sample& all) const {
    columns::UsableRows rows(all.data.rows());
    for (const Frame* frame : {&all.secret, &all.data, &all.target}) {
      if (!with_gaps_) rows.leave_out_gaps(*frame, source_.gaps());
    }
    return rows.rows();
  }

  const LoadedSource& source_;
  bool with_gaps_;
};

}  // namespace

LoadedSource::LoadedSource(const Entry& entry, const Bench& bench)
    : use_(entry.steps.front()), identity_(entry.identity), include_target_(entry.include_target) {
  Context context = bench.context(identity_);
  source_ = complete_ = make<Source>(use_, context);
  const Dependence dependence = source_.dependence(context);
  if (source_.has(LEAKLAB_ABILITY_HAND_OVER)) {
    take_over(context);
  } else if (source_.has(LEAKLAB_ABILITY_POPULATION)) {
    population_ = draw(source_.population(context), context);
    if (source_.has(LEAKLAB_ABILITY_EXACT_SECRET)) exact_secret_ = source_.exact_secret(context);
  } else {
    draws_series_ = dependence.serial;
    return;
  }
  describe_secret(context);
  lay_out(dependence, context);
}

LoadedSource::LoadedSource(Use use, Sample rows, bool counts_gaps)
    : use_(std::move(use)),
      include_target_(rows.target.columns() > 0),
      handed_over_(true),
      counts_gaps_(counts_gaps),
      population_(std::move(rows)) {
  serve();
}

void LoadedSource::lay_out(const Dependence& dependence, const Context& context) {
  const Sample& all = *population();
  layout_ = dependent::layout_of(dependence.groups, dependence.serial, all.data.rows());
  blocks_ = blocks_in(layout_, all);
  grouped_ = dependence.groups.columns() > 0;
  rows_in_file_ = all.data.rows();
  if (use_.name != "table" || dependence.serial || dependence.groups.columns() > 0) return;
  const std::string warning = undeclared_dependence(all.data, all.secret);
  if (!warning.empty()) context.warn(warning);
}

std::optional<std::size_t> LoadedSource::window() const {
  const Value* rows = use_.settings.find("window");
  if (rows == nullptr || !rows->is(Value::Type::integer) || rows->integer() < 1)
    return std::nullopt;
  return rows->integer();
}

Evidence::Unit LoadedSource::unit() const {
  if (layout_.independent() || window() == 1) return Evidence::Unit::row;
  if (window()) return Evidence::Unit::window;
  return grouped_ ? Evidence::Unit::person : Evidence::Unit::row;
}

Blocks LoadedSource::blocks_at(std::span<const std::size_t> places, const Sample& sample) const {
  return blocks_in(layout_.of_rows(places), sample);
}

void LoadedSource::take_over(Context& context) {
  Sample& all = population_.emplace();
  if (source_.has(LEAKLAB_ABILITY_INFORMATION)) information_ = source_.information(context);
  counts_gaps_ = source_.hand_over(all, exact_secret_, context);
  handed_over_ = true;
  known_ = certificate::known_in(all.target);
  if (known_.columns() > 0) {
    const std::size_t own = all.target.columns() - known_.columns();
    all.target = Frame(all.target.view().slice_columns(0, own));
  }
  if (include_target_) add_target_to_data(all);
  for (Frame* frame : {&all.secret, &all.data, &all.target, &exact_secret_, &known_}) {
    columns::mark_gaps(*frame);
  }
  check_sample(all, all.data.rows());
  serve();
}

void LoadedSource::serve() {
  const Sample& all = *population();
  for (const Frame* frame : {&all.secret, &all.data, &all.target}) {
    for (const ColumnView column : *frame) {
      has_gaps_ = has_gaps_ || column.marks_gaps() || (!counts_gaps_ && columns::gap_code(column));
    }
  }
  source_ = make_object<Source>(std::make_unique<HeldTable>(*this, true));
  complete_ = make_object<Source>(std::make_unique<HeldTable>(*this, false));
}

void LoadedSource::describe_secret(const Context& context) {
  const FrameView secret = population()->secret;
  if (secret.columns() == 0) return;
  if (exact_secret_.columns() > 0) {
    check_frame(exact_secret_, secret.rows(), "the source's exact secret");
  }
  subject_ = subject_of_table(secret, exact_secret_);
  const Value* bins = use_.settings.find("secret_bins");
  if (bins != nullptr && !handed_over_ && !source_.has(LEAKLAB_ABILITY_EXACT_SECRET)) {
    subject_.about = binned_text(subject_.about, to_display(*bins));
    context.warn("leakage is judged about " + subject_.about +
                 ", and no budget covers the exact values, which this source does not give");
  }
  if (const auto name = constant_column(secret)) {
    context.warn("the secret \"" + *name +
                 "\" does not vary in these rows, so they cannot show what leaks about it");
  }
}

bool LoadedSource::has_marks() const {
  const std::size_t count = population_ ? population_->data.columns() : 0;
  return count > 0 && population()->data[count - 1].marks_gaps();
}

Sample LoadedSource::rows_at(std::span<const std::size_t> places) const {
  if (held_at_.empty()) return sample_at(*population(), places);
  std::vector<std::size_t> held(places.size());
  std::ranges::transform(places, held.begin(), [&](std::size_t place) { return held_at_[place]; });
  return sample_at(*population(), held);
}

void LoadedSource::arrange(const std::string& name, std::span<const std::size_t> order) {
  if (!population_) return;
  if (held_at_.empty()) held_at_ = columns::every_place(order.size());
  std::vector<double> moved(order.size());
  for (Frame* frame : {&population_->secret, &population_->data, &population_->target}) {
    for (std::size_t i = 0; i < frame->columns(); ++i) {
      const std::span<double> values = frame->own_values(i);
      for (std::size_t row = 0; row < order.size(); ++row)
        moved[row] = values[held_at_[order[row]]];
      std::ranges::copy(moved, values.begin());
    }
  }
  for (std::size_t row = 0; row < order.size(); ++row) held_at_[order[row]] = row;
  arrangement_ = name;
}

Subject LoadedSource::subject(FrameView secret) const {
  return population_ ? subject_ : subject_of_draw(secret);
}

Sample LoadedSource::draw(std::size_t rows, Context& context) const {
  Sample sample = source_.draw(rows, context);
  check_sample(sample, rows);
  if (draws_series_) sample.blocks = blocks_in(dependent::layout_of({}, true, rows), sample);
  if (include_target_) add_target_to_data(sample);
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

}  // namespace leaklab::host
