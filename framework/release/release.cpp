#include "release/release.hpp"

#include <fmt/format.h>

#include "loader/schema.hpp"
#include "release/csv.hpp"
#include "release/private_release.hpp"
#include "release/saved_fit.hpp"
#include "stages/checks.hpp"
#include "stages/subject.hpp"

namespace leaklab::host {
namespace {

// What judges a release when its spec names nothing.
const Use default_bound{"bracket", {}, {}};
const Use default_distortion{"distortion", {}, {}};
const Use default_prediction{"prediction", {}, {}};

void tighten(std::optional<double>& budget, double limit) {
  budget = std::min(budget.value_or(limit), limit);
}

class Releaser {
 public:
  Releaser(const ReleasePlan& plan, const Bench& bench)
      : plan_(plan),
        entry_(plan.mechanism),
        bench_(bench),
        context_(bench.context("release")),
        source_(plan.source, bench),
        rows_(source_, plan.samples, plan.spec.seed, plan.repeat) {}

  Release run() {
    if (source_.population() == nullptr) {
      throw BadInput(plan_.source.where +
                     ": a release needs a source with rows of its own, such as \"table\"");
    }
    const Sample& all = *source_.population();
    result_.rows = all.data.rows();
    result_.secret = all.secret.view().names();
    result_.secret_entropy = entropy_of(all.secret);
    read_budgets();
    fitted_ = plan_.load_fit ? load_fit(*plan_.load_fit, entry_, source_, context_)
                             : fit_mechanism(entry_, rows_, bench_);
    result_.tuned = fitted_.tuned;
    result_.refusal = fitted_.refusal;
    if (result_.refusal.empty()) check_leakage();
    if (result_.refusal.empty()) check_distortion();
    if (!result_.refusal.empty()) {
      result_.refusal += ". " + remedy();
      return result_;
    }
    if (plan_.save_fit) result_.fit = encode_fit(entry_, fitted_, context_);
    measure_utility();
    publish(plan_.load_fit ? fitted_.judged.data : all.data);
    return result_;
  }

 private:
  void read_budgets() {
    result_.max_leakage = plan_.max_leakage;
    if (const auto& tuning = entry_.tuning) {
      tighten(
          tuning->budget.on == Budget::On::leakage ? result_.max_leakage : result_.max_distortion,
          tuning->budget.limit);
    }
    for (const Use& step : entry_.steps) {
      const Plugin& plugin = bench_.host.catalog().get(Kind::mechanism, step.name);
      Value settings = resolve(plugin, step.settings);
      // The value at which a search starts is no budget.
      if (entry_.tuning && entry_.tuning->parameter.name == "max_leakage") continue;
      const Value* own = settings.find("max_leakage");
      if (own != nullptr && own->is_number()) tighten(result_.max_leakage, own->real());
    }
  }

  // The rows that the fit did not see, then all rows.
  void check_leakage() {
    Tuning by;
    by.by = default_bound;
    const auto check = [&](const Sample& sample, Check::On on) {
      const std::string key = fmt::format("{}|{}|check {}", rows_.key(), entry_.identity, int(on));
      result_.checks.push_back(judge(by, source_, fitted_.mechanism, sample, on, key, bench_));
    };
    try {
      if (plan_.load_fit) {
        check(fitted_.judged, Check::On::all_rows);
      } else if (fitted_.outcome && fitted_.outcome->verdict == Verdict::met &&
                 fitted_.outcome->budget.on == Budget::On::leakage) {
        result_.checks = fitted_.confirmations;
      } else {
        if (fitted_.learns) check(fitted_.judged, Check::On::unseen_rows);
        check(rows_.all(), Check::On::all_rows);
      }
      result_.tail = result_.checks.back().tail;
    } catch (const Skipped& reason) {
      result_.checks.clear();
      result_.unchecked = reason.what();
    }
    if (!result_.max_leakage) return;
    if (result_.checks.empty())
      result_.refusal = "the budget cannot be verified: " + result_.unchecked;
    for (const Check& made : result_.checks) {
      const Verdict verdict = verdict_on(made.figure, *result_.max_leakage);
      if (verdict == Verdict::met) continue;
      result_.refusal = fmt::format(
          "the budget of {:.4g} nats {}: on {} rows the leakage lies between {:.4g} and {:.4g} "
          "nats",
          *result_.max_leakage, verdict == Verdict::not_met ? "is not met" : "cannot be verified",
          made.rows, made.figure.low, made.figure.high);
    }
  }

  // Tuning has confirmed a distortion on the rows of its own table, but not on new ones.
  void check_distortion() {
    if (!result_.max_distortion) return;
    const Estimate found = fitted_.outcome
                               ? fitted_.outcome->confirmed
                               : judge(*entry_.tuning, source_, fitted_.mechanism, fitted_.judged,
                                       Check::On::all_rows, "distortion", bench_)
                                     .figure;
    if (verdict_on(found, *result_.max_distortion) != Verdict::met) {
      result_.refusal = "the distortion budget cannot be verified on these rows";
    }
  }

  std::string remedy() const {
    const bool few_values = result_.secret_entropy <= std::log(10);
    for (const ColumnView column : source_.population()->secret) {
      if (column.categorical() || few_values) continue;
      return "The secret \"" + column.name() +
             "\" is numeric, which allows only a loose bound: set secret_bins = 10 on the source";
    }
    if (!fitted_.mechanism.has(LEAKLAB_ABILITY_DENSITY) && fitted_.refusal.empty()) {
      return "Use a mechanism that states its density, and give each of several steps \"columns\" "
             "of its own";
    }
    return std::string("Raise the budget, ") +
           (entry_.tuning ? "" : "add noise or let \"tune\" find it, ") +
           "use more rows, or take columns that pass untouched out of \"data\"" +
           (source_.include_target() ? "; the included target leaks too" : "");
  }

  void measure_utility() {
    const Sample& rows = fitted_.judged;
    const Frame release = checked_release(fitted_.mechanism, rows.data, context_);
    Cell cell{rows.secret, rows.data, release, rows.target, source_.handle(), fitted_.mechanism};
    const auto attempt = [&](const std::string& label, const auto& work) {
      Recorder reports;
      Context own = context_.part(reports, context_.random().fork(), bench_.threads);
      try {
        work(own);
      } catch (const Skipped&) {
        return;
      }
      for (Metric& metric : reports.metrics) metric.name = label + metric.name;
      result_.utility.insert(result_.utility.end(), reports.metrics.begin(), reports.metrics.end());
    };
    attempt("", [&](Context& own) {
      check_finite_information(cell.data, cell.release);
      const Estimate found =
          make<Estimator>(default_bound, own).estimate(cell, Quantity::utility, own);
      own.metric({"I(X;Y)", found.value, "nats", found.low, found.high, found.interval});
    });

    const Frame shown = published(fitted_.mechanism, release, context_);
    cell.release = shown;
    std::vector<std::pair<std::string, Use>> measures;
    for (const Entry& method : plan_.spec.methods) {
      if (method.kind == Kind::measure) measures.emplace_back(method.label, method.steps.front());
    }
    if (measures.empty()) {
      measures.emplace_back(default_distortion.name, default_distortion);
      if (rows.target.columns() > 0 && !source_.include_target()) {
        measures.emplace_back(default_prediction.name, default_prediction);
      }
    }
    for (const auto& measure : measures) {
      attempt(measure.first + " ",
              [&](Context& own) { make<Measure>(measure.second, own).measure(cell, own); });
    }
  }

  void publish(FrameView data) {
    Context secure = bench_.host.context(bench_.recorder, secure_stream(), bench_.threads);
    const Frame drawn = checked_release(fitted_.mechanism, data, secure);
    const Frame release = published(fitted_.mechanism, drawn, secure);
    const auto exponents = rounding_exponents(data, release, fitted_.mechanism, secure);
    for (std::size_t i = 0; i < release.columns(); ++i) {
      const std::string name = release[i].name();
      if (std::ranges::count(result_.secret, name) > 0) {
        throw BadInput("the release would hold a column named \"" + name + "\", as the secret is");
      }
      const std::optional<int> exponent = exponents[i];
      result_.columns.push_back(
          exponent ? fmt::format("{} (to {:g})", name, std::pow(10.0, *exponent)) : name);
    }
    std::vector<std::size_t> order = secure.random().permutation(data.rows());
    if (plan_.keep_order) std::ranges::sort(order);
    result_.csv = release_csv(release, exponents, order);
  }

  const ReleasePlan& plan_;
  const Entry& entry_;
  const Bench& bench_;
  Context context_;
  LoadedSource source_;
  Rows rows_;
  Fitted fitted_;
  Release result_;
};

}  // namespace

Release make_release(const ReleasePlan& plan, const Bench& bench) {
  auto attempt = release_privately(plan, bench);
  if (auto* release = std::get_if<Release>(&attempt)) return std::move(*release);
  Release release = Releaser(plan, bench).run();
  release.unclaimed = std::get<NoClaim>(attempt).reason;
  return release;
}

}  // namespace leaklab::host
