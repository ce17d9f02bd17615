// Sends each row to a random one of a few cells, and publishes a new row drawn from a model of the
// table given that cell. The new row depends on the old only through the cell and the kept columns,
// so it leaks no more than they do, and that is a sum over cells. Over all rows the cells have
// their own shares, so the table keeps its distribution as far as the model has it.
// It keeps pairs of columns and not every interaction of three, and a few cells can say little of
// each of many columns.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <leaklab/plugin.hpp>
#include <set>

#include "archive.hpp"
#include "columns/gaps.hpp"
#include "fit.hpp"
#include "recoding/alphabet.hpp"

namespace leaklab::resample {
namespace {

constexpr std::string_view version = "leaklab resample 1\n";

bool same_cells(FrameView first, std::size_t i, FrameView second, std::size_t j) {
  for (std::size_t column = 0; column < first.columns(); ++column) {
    if (first[column][i] != second[column][j]) return false;
  }
  return true;
}

class Resample {
 public:
  static constexpr auto name = "resample";
  static constexpr auto summary =
      "Draws a new row given a learned cell, aiming at a leakage budget";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters.add("max_leakage", options_.max_leakage, "The budget for I(S;Y); else the release's")
        .positive()
        .information();

    parameters.add("cells", options_.cells, "The most cells; fewer are used if they keep more")
        .at_least(1)
        .at_most(1024);
    parameters.add("weights", options_.weights, "How much each named column counts; others count 1")
        .at_least(0)
        .at_most(1e6);
    parameters
        .add("target_weight", options_.target_weight,
             "The share of the aim that is the source's target; 0.8 unless set")
        .at_least(0)
        .at_most(1);
    parameters.add("include_target", options_.include_target,
                   "The target is released too; set where the source says so");
    parameters.add("keep", options_.keep, "Columns released as they are, within the same budget");
    parameters.add("decode", options_.decode, "Publish a new row; if false, the cell alone");
    parameters.add("min_count", options_.min_count, "No value is drawn that fewer rows have")
        .at_least(2)
        .at_most(1e6);
    parameters
        .add("min_signal", options_.blur.min_signal,
             "Patterns under this many times chance are not learned")
        .at_least(0)
        .at_most(1e6);
    parameters
        .add("smoothing", options_.blur.smoothing,
             "Blurs large two-way tables, which hint at members")
        .at_least(0)
        .at_most(1e6);
    recoding::declare_margin(parameters, options_.margin);
    parameters
        .add("max_rows", options_.max_rows, "Fit on a random sample of at most this many rows")
        .at_least(100);
  }

  bool offers(std::string_view ability) const {
    return options_.decode || ability != LEAKLAB_ABILITY_DECODE;
  }

  void prepare(FrameView data, Context& /*context*/) const {
    const std::vector<std::string> names = columns::without_marks(data).view().names();
    const auto require_column = [&](const std::string& column, const char* parameter) {
      if (std::ranges::count(names, column) > 0) return;
      throw BadInput(fmt::format(R"("{}" names "{}", but the mechanism's columns are {})",
                                 parameter, column, fmt::join(names, ", ")));
    };
    for (const std::string& column : options_.keep) require_column(column, "keep");
    for (const auto& [column, weight] : options_.weights) {
      require_column(column, "weights");
      if (!options_.keeps(column)) continue;
      throw BadInput(fmt::format(R"("{}" is in "keep", so it takes no weight)", column));
    }
    if (std::ranges::all_of(names, [&](const auto& column) { return options_.keeps(column); })) {
      throw BadInput(R"(resample needs a column of data that is not in "keep")");
    }
  }

  void fit(FrameView secret, FrameView data, FrameView target, Context& context) {
    prepare(data, context);
    const std::size_t fewest_rows = std::max<std::size_t>(20, 2 * options_.min_count);
    if (std::min(data.rows(), options_.max_rows) < fewest_rows || secret.columns() == 0) {
      throw BadInput(fmt::format("resample needs {} rows with a secret to fit on, and has {}",
                                 fewest_rows, std::min(data.rows(), options_.max_rows)));
    }
    if (target.columns() == 0 && options_.target_weight.value_or(0) > 0) {
      throw BadInput(R"("target_weight" needs a target: set "target" on the source, or weigh a )"
                     R"(column of the data in "weights")");
    }
    adopt(fit_rows(secret, data, target, options_, context));
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    const std::vector<Field> fields = checked_fields(data);
    std::vector<std::string> labels(fit_.channel.shares.size());
    for (std::size_t cell = 0; cell < labels.size(); ++cell)
      labels[cell] = fmt::format("c{}", cell + 1);
    const auto cells = release.add_categorical(cell_name(), data.rows(), labels);
    sender_.send(fit_.channel, fields, context,
                 [&](std::size_t row, std::span<const double> shares) {
                   cells[row] = static_cast<double>(place_of(context.random().uniform(), shares));
                 });
    release.copy(kept_of(data));
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    const std::vector<Field> fields = checked_fields(data);
    const Symbols cells = cells_of(release);
    const Frame kept = kept_of(data);
    Frame shown;
    for (const ColumnView column : kept) shown.borrow(column_of(release, column.name()));
    std::vector<double> logs;
    sender_.send(
        fit_.channel, fields, context, [&](std::size_t row, std::span<const double> shares) {
          logs.assign(shares.size(), unknown);
          for (std::size_t i = 0; i < cells.size(); ++i) {
            double& known = logs[cells[i]];
            if (std::isnan(known)) known = std::log(shares[cells[i]]);
            out[(i * data.rows()) + row] = same_cells(kept, row, shown, i) ? known : -HUGE_VAL;
          }
        });
  }

  void decode(FrameView code, const FrameBuilder& published, Context& context) const {
    const Symbols cells = cells_of(code);
    Frame kept;
    for (std::size_t i = 0; i < fit_.names.size(); ++i) {
      if (!fit_.channel.readings[i].kept) continue;
      kept.borrow(column_of(code, fit_.names[i]));
      if (const auto mark = code.find(columns::mark_name(fit_.names[i]))) kept.borrow(code[*mark]);
    }
    published.copy(fit_.generator.draw(fit_.names, fit_.channel, cells, fields_of(kept), context));
  }

  std::string save(Context& /*context*/) const {
    Writer out{std::string(version)};
    out(fit_);
    return out.bytes;
  }

  void load(std::string_view saved, Context& /*context*/) {
    require_sound(saved.starts_with(version));
    Reader in(saved.substr(version.size()));
    Fit fit;
    in(fit);
    require_sound(in.finished() && fit.names.size() == fit.channel.readings.size() &&
                  std::set(fit.names.begin(), fit.names.end()).size() == fit.names.size());
    fit.channel.check();
    if (options_.decode) fit.generator.check(fit.channel);
    for (std::size_t i = 0; i < fit.names.size(); ++i) {
      require_sound(fit.channel.readings[i].kept == options_.keeps(fit.names[i]));
    }
    adopt(std::move(fit));
  }

 private:
  void adopt(Fit fit) {
    fit_ = std::move(fit);
    sender_.forget();
  }

  // A code that is not published is named after a column, so that two steps can each have one.
  std::string cell_name() const {
    if (fit_.names.empty()) throw std::logic_error("the mechanism has not been fitted");
    std::string chosen = options_.decode ? fit_.names.front() + "_cell" : "cell";
    while (std::ranges::count(fit_.names, chosen) > 0) chosen += "_";
    return chosen;
  }

  static ColumnView column_of(FrameView release, const std::string& column) {
    const auto place = release.find(column);
    if (!place) throw BadInput("the release has no column \"" + column + "\"");
    return release[*place];
  }

  Symbols cells_of(FrameView release) const {
    const ColumnView column = column_of(release, cell_name());
    if (!column.categorical() || column.level_count() > fit_.channel.shares.size()) {
      throw BadInput("\"" + column.name() + "\" does not hold the cells of this fit");
    }
    return {column.values().begin(), column.values().end()};
  }

  Frame kept_of(FrameView data) const {
    Frame kept;
    for (const ColumnView column : data) {
      if (options_.keeps(columns::marked_name(column))) kept.borrow(column);
    }
    return kept;
  }

  std::vector<Field> checked_fields(FrameView data) const {
    if (fit_.names.empty()) throw std::logic_error("the mechanism has not been fitted");
    std::vector<Field> fields = fields_of(data);
    bool same = fields.size() == fit_.names.size();
    for (std::size_t i = 0; same && i < fields.size(); ++i) {
      same = fields[i].column.name() == fit_.names[i] &&
             fields[i].column.categorical() != fit_.channel.readings[i].scale.numeric;
    }
    if (same) return fields;
    throw BadInput(
        fmt::format("the fit needs the same columns, of the same types and in this order: \"{}\"",
                    fmt::join(fit_.names, "\" \"")));
  }

  Options options_;
  Fit fit_;
  Sender sender_;
};

}  // namespace
}  // namespace leaklab::resample

LEAKLAB_MECHANISM(leaklab::resample::Resample)
