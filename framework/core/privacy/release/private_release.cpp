// The mechanism is prepared and asked for its claim on made-up rows. Real rows reach only its
// `apply`, whose reports are dropped.
#include <fmt/format.h>

#include <cmath>

#include "loader/schema.hpp"
#include "release/cells.hpp"
#include "release/declared_columns.hpp"
#include "release/declared_roles.hpp"
#include "release/release.hpp"
#include "release/rounding.hpp"
#include "release/saved_fit.hpp"
#include "stages/chain.hpp"
#include "stages/checks.hpp"
#include "tables/read_table.hpp"

namespace leaklab::host {
namespace {

using ColumnNames = std::vector<std::string>;

// Each step throws Skipped with the reason why there is no claim.
class PrivateReleaser {
 public:
  PrivateReleaser(const ReleasePlan& plan, const Bench& bench)
      : plan_(plan),
        bench_(bench),
        source_(plan.source.steps.front().settings),
        context_(bench.context("release", reports_)) {}

  bool offers_claim() { return assembled().has(LEAKLAB_ABILITY_PRIVACY); }

  Release run() {
    require_no_look_at_rows();
    DeclaredRoles roles(source_, columns_named_by(plan_.mechanism));
    // Before the file is opened: a table that is released with no claim needs no fixed layout.
    try {
      earn_claim(roles.data().empty() ? ColumnNames{"data"} : roles.data());
    } catch (const BadInput&) {
      if (roles.settled()) throw;  // otherwise a step may lack a column that only the header names
    }

    tables::RowStream rows(tables::data_named(source_.find("path")->text(), bench_.host.raw()),
                           roles.options());
    const std::vector<std::size_t> selected = roles.find(rows);
    result_.secret = roles.secret();
    if (!roles.settled()) earn_claim(roles.data());
    if (plan_.load_fit) require_fit_of(*plan_.load_fit, plan_.mechanism);
    if (plan_.save_fit || plan_.in_memory)
      result_.fit = encode_fit(plan_.mechanism, fitted_, context_);
    for (const std::string& warning : reports_.warnings) bench_.context("").warn(warning);
    const Value* serial = source_.find("serial");
    if (source_.find("group") != nullptr || (serial != nullptr && serial->boolean())) {
      bench_.context("").warn(
          "epsilon is that of one row; whoever has several rows is protected only by their sum");
    }
    describe_reading(rows);
    publish(read_declared(rows, selected, columns_));
    return std::move(result_);
  }

 private:
  Mechanism assembled() {
    std::vector<Step> steps;
    steps.reserve(plan_.mechanism.steps.size());
    for (const Use& use : plan_.mechanism.steps) {
      steps.push_back({make<Mechanism>(use, context_), use.columns});
    }
    return chain(std::move(steps), {});
  }

  void require_no_look_at_rows() {
    const Mechanism mechanism = assembled();
    if (plan_.mechanism.tuning || mechanism.has(LEAKLAB_ABILITY_FIT)) {
      throw Skipped("the mechanism was fitted or tuned on the data");
    }
    const auto has_budget = [&](const Use& step) {
      const Plugin& plugin = bench_.host.catalog().get(Kind::mechanism, step.name);
      return resolve(plugin, step.settings).find("max_leakage") != nullptr;
    };
    if (plan_.max_leakage || std::ranges::any_of(plan_.mechanism.steps, has_budget) ||
        mechanism.has(LEAKLAB_ABILITY_PROMISES)) {
      throw Skipped("a check of the data decided whether this file appears");
    }
    if (plan_.of_stored_cell) {
      throw Skipped(
          "the cell was chosen from results on this table, and is refused for any other; release "
          "the spec itself, with ‹overrides›");
    }
    if (plan_.source.steps.front().name != "table") {
      throw Skipped(R"(only the source "table" reads each row by itself)");
    }
    if (const Value* carry = source_.find("carry"); carry != nullptr && !carry->items().empty()) {
      throw Skipped("the carried columns pass untouched");
    }
    if (plan_.source.include_target) throw Skipped("the included target passes untouched");
  }

  // A chain counts that as coming from the data, though the spec may give every scale and bound.
  bool later_step_adapts() {
    return steps_share_columns(plan_.mechanism) &&
           std::ranges::any_of(std::span(plan_.mechanism.steps).subspan(1), [&](const Use& step) {
             return make<Mechanism>(step, context_).has(LEAKLAB_ABILITY_PREPARE);
           });
  }

  void earn_claim(const ColumnNames& names) {
    columns_ = declare_columns(names, plan_.source, plan_.mechanism);
    const auto open = std::ranges::find(columns_, false, &DeclaredColumn::declared);
    const auto from_data = [&](const DeclaredColumn& column) {
      return Skipped(why_undeclared(column.name, plan_.mechanism));
    };
    reports_.warnings.clear();
    fitted_.mechanism = assembled();
    fitted_.judged.data = stand_in_rows(columns_);
    try {
      fitted_.mechanism.prepare(fitted_.judged.data, context_);
    } catch (const BadInput&) {
      if (open != columns_.end()) throw from_data(*open);
      throw;
    }
    const Claim claim = fitted_.mechanism.claim(context_);
    if (claim.from_data && later_step_adapts()) throw Skipped(shared_columns_reason);
    if (claim.from_data) throw Skipped("a scale, a bound or the categories came from the data");
    if (claim.neighbours != Claim::Neighbours::any) {
      throw Skipped(R"(the values are not clamped to "bounds")");
    }
    if (!claim.exact) throw Skipped("the noise is not exact");
    if (!std::isfinite(claim.epsilon) || claim.epsilon < 0 || !(claim.delta < 1)) {
      throw Skipped("the mechanism's epsilon and delta promise nothing");
    }
    for (const DeclaredColumn& column : columns_) {
      if (column.type == ColumnType::categorical && !column.declared) throw from_data(column);
    }
    result_.claim = claim;
  }

  void describe_reading(const tables::RowStream& rows) {
    result_.reading = reading_rules(columns_);
    for (const std::string& warning : rows.warnings()) bench_.context("").warn(warning);
    std::ranges::copy(rows.format_rules(), std::back_inserter(result_.reading));
    if (!rows.is_text()) return;
    const tables::Format& format = rows.format();
    result_.reading.push_back(
        fmt::format("each cell is read by itself: 1.234 has a {}, and a date like 01/02/2024 {}",
                    format.decimal == ',' ? "thousands mark" : "decimal point",
                    format.dates ? R"(follows "dates")" : R"(is no number without "dates")"));
    result_.reading.emplace_back(
        "no row is dropped: a total, a footnote or a line of bare delimiters is a row (see "
        R"("last_line"), and in a line with too many cells all are missing)");
    if (format.of_sheet) {
      result_.reading.emplace_back(
          "a blank row counts, but at its end a sheet may not record one: the number of rows hides "
          "a row's content only if the last row has a cell that is always filled, such as an id");
    }
    if (format.comment) {
      result_.reading.emplace_back(
          R"(only comments above a header are passed over; any other is a row of missing cells (see "skip"))");
    }
    if (format.first_line || format.last_line) {
      result_.reading.emplace_back(
          R"(to "first_line" and "last_line", a row with line breaks in its cells is one line)");
    }
    if (format.header == false && format.delimiter == ',') {
      result_.reading.emplace_back(R"(with no header, cells are split at commas: see "delimiter")");
    }
  }

  Frame noised(FrameView data) const {
    Recorder dropped{.parent = bench_.recorder.parent};
    Context secure = bench_.host.context(dropped, secure_stream(), bench_.threads);
    try {
      const Frame drawn = checked_release(fitted_.mechanism, data, secure);
      return Frame(
          published(fitted_.mechanism, data, drawn, secure).view());  // which borrows from it
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error&) {
      throw std::runtime_error("mechanism \"" + plan_.mechanism.label +
                               "\" failed on the table; its message may hold a row, and is not "
                               "shown. `run` shows it");
    }
  }

  void publish(FrameView data) {
    const Frame release = noised(data);
    result_.rows = data.rows();
    result_.columns = release.view().names();
    require_secret_absent(release, result_.secret);
    std::vector<std::size_t> order = secure_stream().permutation(data.rows());
    if (plan_.keep_order) std::ranges::sort(order);
    // The mechanism has its own grid; any rounding by the spread would look at the rows.
    result_.rounding.resize(release.columns());
    std::vector<ColumnKind> kinds(release.columns());
    for (const DeclaredColumn& column : columns_) {
      const auto place = release.view().find(column.name);
      if (!place || release[*place].categorical()) continue;
      if (column.is_time) {
        kinds[*place].is =
            column.within_a_day ? ColumnKind::Is::time_of_day : ColumnKind::Is::moment;
      }
      if (column.type != ColumnType::integer) continue;
      kinds[*place].is = ColumnKind::Is::whole;
      if (release[*place].type() == ColumnType::continuous) result_.rounding[*place] = 0;
    }
    result_.table = take_rows(rounded(release, result_.rounding), order);
    for (std::size_t i = 0; i < release.columns(); ++i) {
      const auto cells = [&](bool as_text) {
        return changed_cells(result_.table[i], std::vector<bool>(order.size()), result_.rounding[i],
                             kinds[i], as_text);
      };
      result_.cells.push_back(cells(plan_.as_text));
      if (plan_.in_memory) result_.typed_cells.push_back(cells(false));
    }
  }

  const ReleasePlan& plan_;
  const Bench& bench_;
  const Value& source_;                                 // its settings
  Recorder reports_{.parent = bench_.recorder.parent};  // on the made-up rows
  Context context_;
  std::vector<DeclaredColumn> columns_;
  Fitted fitted_;
  Release result_;
};

}  // namespace

Release release_privately(const ReleasePlan& plan, const Bench& bench) {
  PrivateReleaser releaser(plan, bench);
  Release none;
  if (!releaser.offers_claim()) return none;
  try {
    return releaser.run();
  } catch (const Skipped& reason) {
    none.unclaimed = reason.what();
    return none;
  }
}

}  // namespace leaklab::host
