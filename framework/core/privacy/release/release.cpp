#include "release/release.hpp"

#include <fmt/format.h>

#include "apply/recipe.hpp"
#include "evidence/certificates.hpp"
#include "evidence/words.hpp"
#include "release/saved_fit.hpp"
#include "release/table_cells.hpp"
#include "release/verification.hpp"
#include "stages/certifying.hpp"
#include "stages/chain.hpp"
#include "stages/checks.hpp"
#include "stages/dependent_rows.hpp"
#include "stages/subject.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

class Releaser {
 public:
  Releaser(const ReleasePlan& plan, const Bench& bench)
      : plan_(plan),
        entry_(plan.mechanism),
        bench_(bench),
        context_(bench.context("release")),
        loaded_(cells_.load(plan.source, bench)),
        narrowed_(loaded_->for_mechanism(
            entry_, bench,
            plan.load_fit ? std::optional(gaps_known_to(*plan.load_fit, entry_)) : std::nullopt)),
        source_(narrowed_ ? *narrowed_ : *loaded_),
        rows_(source_, plan.samples, plan.spec.seed, plan.repeat) {}

  Release run() {
    need(source_.population() != nullptr,
         plan_.source.where + ": a release needs a source with rows of its own, such as \"table\"");
    const Sample& all = *source_.population();
    result_.rows = all.data.rows();
    result_.secret = columns::without_marks(all.secret).view().names();
    result_.about = source_.subject(all.secret).about;
    const std::vector<bool> unknown_secret =
        source_.counts_gaps() ? std::vector<bool>(result_.rows) : columns::gap_rows(all.secret);
    result_.secret_entropy =
        entropy_of(take_rows(all.secret, columns::rows_unless(unknown_secret)));
    result_.budgets = budgets_of(plan_, bench_.host.catalog());
    if (const std::string reason = constant_secret_text(all.secret);
        !reason.empty() && result_.budgets.leakage) {
      return refused(unverifiable_text(reason), "Release these rows with others where it differs");
    }
    if (const std::string reason = plan_.certify ? source_obstacle(source_) : ""; !reason.empty()) {
      return refused(uncertifiable_text(reason), "Without ‹certify›, the budget is for this table");
    }
    result_.dependent_rows = !source_.independent();
    result_.window = source_.window();
    fit();
    if (!fitted_.refusal.empty()) return refused(fitted_.refusal, remedy());
    if (const std::string reason = verify(); !reason.empty()) return refused(reason, remedy());
    return publish();
  }

 private:
  Release refused(const std::string& reason, const std::string& remedy) {
    result_.refusal = reason + ". " + remedy;
    result_.fit.clear();
    return std::move(result_);
  }

  const Sample& table() const { return plan_.load_fit ? fitted_.judged : *source_.population(); }

  void fit() {
    if (plan_.load_fit) {
      LoadedFit loaded = load_fit(*plan_.load_fit, entry_, source_, context_);
      fitted_ = std::move(loaded.fitted);
      record_ = std::move(loaded.record);
      if (record_) record_->findings.uncertified = why_uncertified(*plan_.load_fit);
    } else {
      fitted_ = fit_mechanism(
          entry_, rows_, bench_,
          {plan_.of_stored_cell ? std::nullopt : plan_.max_leakage, true, plan_.spec.unit});
    }
    result_.tuned = fitted_.tuned;
    result_.fitted_here = fitted_.learns && !plan_.load_fit;
    order_ = rows_.order(result_.rows);
    shuffled_ = sample_at(table(), order_);
    shuffled_.blocks = source_.blocks_at(order_, shuffled_);
    warn_of_release_unit(source_, context_);
    if (fitted_.learns && has_copies(source_)) {
      context_.warn(
          "many rows are copies of others, so the fit has seen the rows that check it, and may "
          R"(hand real rows back; remove the copies, or name whose they are as "group")");
    }
  }

  Verifier verifier() const {
    return {plan_, result_.budgets, rows_, fitted_, table(), shuffled_, bench_};
  }

  // Gives the reason to refuse, if there is one.
  std::string verify() {
    bench_.begin("checking the leakage");
    const Verifier verifier = this->verifier();
    result_.findings =
        plan_.load_fit ? verifier.check_saved_fit(record_) : verifier.check_new_fit();
    for (const Check& check : result_.findings.checks) {
      for (const std::string& warning : check.warnings) context_.warn(warning);
    }
    std::string reason = shortfall(plan_, result_.budgets, result_.findings);
    if (!reason.empty()) return reason;
    if (const auto& budget = result_.budgets.leakage; budget && *budget >= result_.secret_entropy) {
      context_.warn(fmt::format(
          "the budget limits nothing: all there is to learn about {} in these rows is {} {}, so "
          "a file that gave it away would pass",
          result_.about, short_text(result_.secret_entropy * per_nat(plan_.spec.unit)),
          plan_.spec.unit));
    }
    if (plan_.save_fit || (plan_.in_memory && can_be_saved(fitted_.mechanism))) {
      if (!plan_.load_fit) record_ = verifier.record(result_.findings);
      result_.fit = encode_fit(entry_, fitted_, context_, record_);
    }
    return "";
  }

  std::size_t rows_with_gaps(FrameView part) const {
    if (!source_.has_gaps()) return 0;
    const std::vector<bool> gaps = columns::gap_rows(part);
    return static_cast<std::size_t>(std::count(gaps.begin(), gaps.end(), true));
  }

  std::string remedy() const {
    if (rows_with_gaps(source_.population()->secret) == result_.rows && !source_.counts_gaps()) {
      return R"(Set ‹missing = "keep"› on the source, or name a secret that some rows have)";
    }
    if (plan_.certify && !result_.findings.uncertified.empty() &&
        !result_.findings.checks.empty()) {
      return plan_.load_fit || plan_.of_stored_cell
                 ? R"(Fit anew from the spec, with ‹certify›, or with `certify = true` on the spec's mechanism)"
                 : "Without ‹certify›, the budget is for this table";
    }
    const std::size_t gappy = rows_with_gaps(source_.population()->data);
    const bool few_values = result_.secret_entropy <= std::log(10);
    for (const ColumnView column : source_.population()->secret) {
      if (column.categorical() || few_values || !result_.budgets.leakage) continue;
      return "The secret \"" + column.name() + "\" is numeric, which allows only a loose bound: " +
             (plan_.certify ? "make it a column of fixed categories"
                            : "set secret_bins = 10 on the source");
    }
    if (fitted_.refusal.empty() && result_.budgets.leakage &&
        !fitted_.mechanism.has(LEAKLAB_ABILITY_DENSITY)) {
      return "Use a mechanism that states its density, and give each of several steps \"columns\" "
             "of its own";
    }
    if (!result_.budgets.leakage) return "Raise the budget, or use more rows";
    return std::string("Raise the budget, ") +
           (entry_.tuning ? "" : "add noise or let \"tune\" find it, ") +
           "use more rows, or take columns that pass untouched out of \"data\"" +
           (source_.include_target() ? "; the included target leaks too" : "") +
           (gappy > 0 && gappy < result_.rows
                ? R"(; gaps leak too, and ‹missing = "drop"› leaves their rows out)"
                : "");
  }

  // Of the mechanism's latest output. Gives the promises that it breaks, if any.
  std::string check_promises() {
    if (!fitted_.mechanism.has(LEAKLAB_ABILITY_PROMISES)) return "";
    Recorder reports{.parent = bench_.recorder.parent};
    Context context = bench_.context("promises", reports);
    std::string broken;
    try {
      fitted_.mechanism.check_promises(shuffled_.secret, shuffled_.data, context);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error& error) {
      broken = std::string("the mechanism's promise is broken on these rows: ") + error.what();
    }
    for (const std::string& warning : reports.warnings) context_.warn(warning);
    result_.reached = reports.metrics;
    if (broken.empty() || reports.metrics.empty()) return broken;
    std::vector<std::string> figures;
    figures.reserve(reports.metrics.size());
    for (const Metric& metric : reports.metrics) {
      figures.push_back(metric_text(metric, plan_.spec.unit));
    }
    return broken + " (" + joined(figures) + ")";
  }

  Release publish() {
    bench_.begin("drawing and measuring the release");
    Context secure = bench_.host.context(bench_.recorder, secure_stream(), bench_.threads);
    const Frame drawn = checked_release(fitted_.mechanism, shuffled_.data, secure);
    if (const std::string broken = check_promises(); !broken.empty()) {
      return refused(broken, plan_.load_fit ? "Fit on these rows, without the saved fit"
                                            : "Ask for larger groups, or leave out rare rows");
    }
    const Frame shown = published(fitted_.mechanism, shuffled_.data, drawn, secure);
    Exponents exponents = rounding_exponents(shuffled_.data, shown, fitted_.mechanism, secure);
    // Rounding adds to the distortion, which has been verified without it.
    if (!result_.budgets.distortion) {
      keep_whole(shuffled_.data, shown, cells_.time_columns(), fitted_.mechanism, secure,
                 exponents);
    }
    require_secret_absent(shown, result_.secret);
    const Frame file = rounded(shown, exponents);
    if (const std::string reason = verify_copies(file); !reason.empty()) {
      return refused(reason,
                     "Spell each value of such a column in one way, or take it out of \"data\"");
    }
    name_columns(columns::without_marks(shown), exponents);
    warn_of_exact_secret(rows_, file, plan_.spec.unit, bench_);
    const Cell cell{shuffled_.secret, shuffled_.data,   drawn,
                    shuffled_.target, source_.handle(), fitted_.mechanism};
    find_exposure(rows_, {cell.secret, cell.data, file, cell.target, cell.source, cell.mechanism},
                  shuffled_.blocks, bench_, result_);
    measure_utility(plan_.spec, source_, cell, shuffled_.blocks, file, bench_, result_);
    std::vector<std::size_t> order = secure.random().permutation(result_.rows);
    if (plan_.keep_order) {
      for (std::size_t row = 0; row < order.size(); ++row) order[order_[row]] = row;
    }
    result_.table = with_open_gaps(file, order);
    result_.cells = cells_.write(shuffled_.data, file, exponents, order, plan_.as_text);
    if (plan_.in_memory)
      result_.typed_cells = cells_.write(shuffled_.data, file, exponents, order, false);
    exponents.resize(result_.table.columns());
    result_.rounding = std::move(exponents);
    return std::move(result_);
  }

  std::set<std::string> promised_columns() const {
    std::set<std::string> promised;
    if (!fitted_.mechanism.has(LEAKLAB_ABILITY_PROMISES)) return promised;
    const std::vector<std::string> names = columns::without_marks(shuffled_.data).view().names();
    for (const Use& step : entry_.steps) {
      const auto read = step.columns.empty() ? names : step_columns(step.columns, names);
      promised.insert(read.begin(), read.end());
    }
    return promised;
  }

  // Finds the columns to copy, and gives the reason to refuse if their spellings leak too much.
  std::string verify_copies(FrameView file) {
    std::vector<std::size_t> origins(order_.size());
    std::ranges::transform(order_, origins.begin(),
                           [&](std::size_t place) { return source_.origin(place); });
    cells_.compare(shuffled_.data, file, std::move(origins), promised_columns());
    for (const std::string& name : cells_.carried()) {
      need(!file.find(name), "the mechanism releases a column named \"{}\", which is carried too",
           name);
    }
    if (!cells_.carried().empty()) {
      result_.reading.push_back("carried as they are, and in no figure below: " +
                                joined(cells_.carried()));
      context_.warn(
          "no budget or certificate covers what the carried columns tell, or can be linked to");
    }
    if (!cells_.copied().empty()) {
      result_.reading.push_back("copied as they were: " + joined(cells_.copied()));
    }
    if (rows_with_gaps(source_.population()->data) > 0 && !result_.findings.checks.empty()) {
      result_.reading.emplace_back("the leakage includes what the gaps in the file tell");
    }
    const FrameView spellings = cells_.spellings();
    if (spellings.columns() == 0 || result_.findings.checks.empty()) return "";
    std::vector<std::string> names = spellings.names();
    for (std::string& name : names) name.pop_back();
    const std::string cause = "cells of " + joined(names) + " differ where their values do not";
    result_.reading.push_back(cause + "; the leakage on all rows includes what that tells");
    verifier().check_again_with(spellings, result_.findings);
    const std::string reason = shortfall(plan_, result_.budgets, result_.findings);
    return reason.empty() ? "" : reason + ", since " + cause;
  }

  void name_columns(FrameView release, const Exponents& exponents) {
    for (std::size_t i = 0; i < release.columns(); ++i) {
      const std::string name = release[i].name();
      const std::optional<int> exponent = exponents[i];
      result_.columns.push_back(
          exponent ? fmt::format("{} (to {:g})", name, std::pow(10.0, *exponent)) : name);
    }
  }

  const ReleasePlan& plan_;
  const Entry& entry_;
  const Bench& bench_;
  Context context_;
  TableCells cells_;
  std::unique_ptr<LoadedSource> loaded_;
  std::unique_ptr<LoadedSource> narrowed_;
  const LoadedSource& source_;
  Rows rows_;
  Fitted fitted_;
  std::optional<FitRecord> record_;
  std::vector<std::size_t> order_;  // the place in the table of each shuffled row
  Sample shuffled_;                 // since measures split rows by their order
  Release result_;
};

}  // namespace

void require_secret_absent(FrameView file, const std::vector<std::string>& secret) {
  for (const std::string& name : file.names()) {
    need(std::ranges::count(secret, name) == 0,
         "the release would hold a column named \"" + name + "\", as the secret is");
  }
}

Release make_release(const ReleasePlan& plan, const Bench& bench) {
  Release release = release_privately(plan, bench);
  if (!release.claim) {
    const std::string unclaimed = release.unclaimed;
    release = Releaser(plan, bench).run();
    release.unclaimed = unclaimed;
  }
  if (plan.mechanism.tuning) release.tuned_parameter = plan.mechanism.tuning->column;
  release.unit = plan.spec.unit;
  release.mechanism = plan.mechanism.label;
  release.shuffled = !plan.keep_order;
  return release;
}

}  // namespace leaklab::host
