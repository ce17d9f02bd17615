#include "evidence/certificates.hpp"
#include "loader/schema.hpp"
#include "stages/checks.hpp"
#include "stages/fit.hpp"
#include "stages/shown_cell.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

Estimate distortion_in(const std::vector<Metric>& metrics, const std::string& name) {
  std::vector<std::string> names;
  for (const Metric& metric : metrics) {
    names.push_back(metric.name);
    if (!name.empty() && metric.name != name) continue;
    return checked_estimate(
        {metric.value, metric.low, metric.high, metric.interval, Side::none, metric.evidence});
  }
  throw BadInput("the measure gives no metric \"" + name + "\"; " + nearest_of(name, names));
}

// A budget of distortion is on a mean, whose interval has no bias to be blind to. On a table it was
// taken on rows that chose the setting, and so speaks for no others.
void take_as_bound(Estimate& distortion, bool table) {
  Evidence& evidence = distortion.evidence;
  if (distortion.interval == Interval::none || evidence.kind > Evidence::Kind::estimate) return;
  distortion.interval = Interval::bound;
  evidence.kind = Evidence::Kind::upper_bound;
  if (evidence.basis == Evidence::Basis::unstated) evidence.basis = Evidence::Basis::asymptotic;
  if (table) evidence.law = Evidence::Law::table;
}

// Each certified figure becomes the largest among all parts of the secret, or goes if one lacks it.
void certify_the_worst(std::span<const std::vector<Metric>> parts, std::vector<Metric>& kept) {
  for (const std::vector<Metric>& part : parts) {
    if (std::ranges::none_of(part, is_certified)) std::erase_if(kept, is_certified);
    for (Metric& metric : kept) {
      const auto own = std::ranges::find(part, metric.name, &Metric::name);
      if (is_certified(metric) && own != part.end())
        metric.value = std::max(metric.value, own->value);
    }
  }
}

// Keeps the highest figure of the whole secret's and its better known parts'. The context reports
// to `reports`.
void judge_leakage(const Estimator& estimator, Cell cell, const Blocks& blocks,
                   const SideKnowledge& side, const LoadedSource& source, const Recorder& reports,
                   Context& context, Check& check) {
  std::vector<Frame> secrets = better_known_parts(cell.secret, source);
  secrets.insert(secrets.begin(), side_by_side(cell.secret, {}));
  std::vector<Estimate> figures;
  std::string highest;
  std::vector<std::vector<Metric>> tails;
  for (const Frame& secret : secrets) {
    cell.secret = secret;
    const ShownCell shown(cell, blocks, source, estimator, ShownCell::Purpose::budget, context,
                          side);
    const auto earlier = std::ssize(reports.metrics);
    Estimate& figure = figures.emplace_back(shown.estimate(estimator, Quantity::leakage, context));
    if (!shown.covers_the_file()) figure.evidence.kind = Evidence::Kind::estimate;
    std::vector<Metric>& tail =
        tails.emplace_back(reports.metrics.begin() + earlier, reports.metrics.end());
    if (!shown.covers_the_file()) std::erase_if(tail, is_certified);
    for (Metric& metric : tail) shown.describe(metric);
    if (upper_end_of(figure) < upper_end_of(worst_of(figures))) continue;
    check.rows = shown.cell().data.rows();
    check.tail = tail;
    highest = figures.size() == 1 ? "" : joined(columns::without_marks(secret).view().names());
  }
  check.figure = worst_of(figures);
  certify_the_worst(tails, check.tail);
  if (!highest.empty()) {
    context.warn("the highest leakage is that of " + highest + " alone, on the " +
                 std::to_string(check.rows) + " rows where it is known");
  }
}

}  // namespace

Check judge(const Tuning& by, const Rows& rows, const Mechanism& mechanism, const Sample& sample,
            Check::On on, const std::string& key, const Bench& bench, bool known) {
  const LoadedSource& source = rows.source();
  Recorder reports{.parent = bench.recorder.parent};
  Context context = bench.context(key, reports);
  const Frame release = checked_release(mechanism, sample.data, context);
  Cell cell{sample.secret, sample.data, release, sample.target, source.handle(), mechanism};
  Check check{on, sample.data.rows()};
  Estimate& figure = check.figure;
  Subject subject = source.subject(sample.secret);
  const bool leakage = by.budget.on == Budget::On::leakage;
  if (leakage) {
    const SideKnowledge side = side_knowledge_for(by.by, Kind::estimator, rows,
                                                  known ? check.rows : 0, bench.host.catalog());
    judge_leakage(make<Estimator>(by.by, context), cell, sample.blocks, side, source, reports,
                  context, check);
  } else {
    const Frame file = published(mechanism, sample.data, release, context);
    cell.release = file;
    Recorder measured;
    Context measuring = context.part(measured, context.random().fork(), bench.threads);
    const auto measure = make<Measure>(by.by, measuring);
    const ShownCell shown(cell, sample.blocks, source, measure, ShownCell::Purpose::measure,
                          context);
    shown.measure(measure, measuring);
    figure = distortion_in(measured.metrics, by.metric);
    take_as_bound(figure, subject.table);
    subject = {"", subject.table};
  }
  const Kind kind = leakage ? Kind::estimator : Kind::measure;
  const auto asked = confidence_setting(bench.host.catalog().get(kind, by.by.name), by.by.settings);
  figure.evidence = completed(figure.evidence, figure.interval, figure.high, subject,
                              asked.value_or(usual_confidence));
  for (Metric& metric : check.tail) {
    if (is_certified(metric) || is_exposure(metric)) {
      metric.evidence = completed(metric.evidence, metric.interval, metric.high, subject);
    }
  }
  check.warnings = reports.warnings;
  return check;
}

std::optional<double> confidence_setting(const Plugin& plugin, const Value& written) {
  const Value settings = resolve(plugin, written);
  const Value* value = settings.find("confidence");
  if (value == nullptr || !value->is(Value::Type::real)) return std::nullopt;
  return value->real() > 0 && value->real() < 1 ? std::optional(value->real()) : std::nullopt;
}

Frame published(const Mechanism& mechanism, FrameView data, FrameView release, Context& context) {
  if (!mechanism.has(LEAKLAB_ABILITY_DECODE)) return with_settled_gaps(release, data);
  Frame decoded = mechanism.decode(release, context);
  check_frame(decoded, release.rows(), "the mechanism's decoded release");
  if (columns::without_marks(decoded).columns() == decoded.columns()) return decoded;
  return Frame(with_settled_gaps(decoded, data).view());
}

}  // namespace leaklab::host
