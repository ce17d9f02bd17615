#include "apply/apply.hpp"

#include "apply/guards.hpp"
#include "containers/arrow_module.hpp"
#include "evidence/certificates.hpp"
#include "release/saved_fit.hpp"
#include "release/table_cells.hpp"
#include "stages/checks.hpp"
#include "stages/step_columns.hpp"
#include "system/replacement.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

class Applier {
 public:
  Applier(const ApplyRequest& request, const Bench& bench)
      : request_(request),
        bench_(bench),
        context_(bench.context("apply")),
        file_(request.fit.empty() ? FitFile(request.fit_file) : FitFile("the fit", request.fit)),
        recipe_(parse_recipe(recipe_in(file_))),
        columns_(columns_in(file_, recipe_.mechanism)) {}

  Applied run() {
    require_leave_for_programs();
    require_same_code(recipe_, bench_);
    const bool as_text = request_.out && !is_parquet_output(*request_.out);
    if (request_.out) check_output(*request_.out, as_text);
    bench_.begin("reading the table");
    const std::unique_ptr<LoadedSource> whole = read();
    const auto narrowed =
        whole->for_mechanism(recipe_.mechanism, bench_, gaps_known_to(file_, recipe_.mechanism));
    const LoadedSource& source = narrowed ? *narrowed : *whole;
    // What a mechanism says of the rows that prepare it is undone by its saved state.
    Recorder unheard{.parent = bench_.recorder.parent};
    Context loading = bench_.context("apply", unheard);
    const LoadedFit loaded = load_fit(file_, recipe_.mechanism, source, loading);
    require_all_saved(recipe_, source, loaded.fitted, bench_);
    check_new_categories(columns_, loaded.fitted, bench_);
    Findings& found = result_.findings;
    if (loaded.record) found = loaded.record->findings;
    found.certificate = certificate_in(found.checks);
    if (found.certificate) found.certificate->earlier = true;
    if (!found.certificate) found.uncertified = why_uncertified(file_);
    if (!found.certificate && found.uncertified.empty())
      found.uncertified = "the fit was saved without one";
    for (Check& check : found.checks) std::erase_if(check.tail, is_certified);
    if (loaded.fitted.mechanism.has(LEAKLAB_ABILITY_PROMISES)) {
      context_.warn(
          "what the mechanism promises of a whole table, such as the size of its groups, is not "
          "checked on these rows; `release` with ‹load_fit› checks it");
    }
    publish(source, loaded.fitted, as_text);
    return std::move(result_);
  }

 private:
  void require_leave_for_programs() const {
    for (const Use& use : recipe_.mechanism.steps) {
      const Plugin& plugin = bench_.host.catalog().get(Kind::mechanism, use.name);
      for (const Parameter& parameter : plugin.parameters) {
        need(request_.allow_commands || !parameter.has(LEAKLAB_PARAMETER_PROGRAM) ||
                 use.settings.find(parameter.name) == nullptr,
             "{} names a program; if you trust it, apply it with ‹allow_commands›", file_.name);
      }
    }
  }

  void check_output(const std::filesystem::path& out, bool as_text) const {
    std::error_code absent;
    need(std::filesystem::is_directory(out.parent_path()) && !std::filesystem::is_directory(out),
         "cannot write {}: name a file in a folder that exists", out.string());
    need(!std::filesystem::equivalent(out, request_.data.name(), absent),
         "writing {} would replace the table that is read", out.string());
    check_replaceable(out, Content::other);
    if (!as_text) tables::arrow_module(out.string());
  }

  // A few rows may not show what a column is, so the fit says that.
  Settings reader_options() {
    Value options = recipe_.reading;
    for (const auto& [key, value] : request_.reading) options.set(key, value);
    const Value* named = options.find("types");
    Value types;
    for (const auto& [name, categorical, levels] : columns_) {
      data_names_.push_back(name);
      const Value* type = named == nullptr ? nullptr : named->find(name);
      if (categorical || type != nullptr) types.set(name, categorical ? "categorical" : *type);
    }
    const Value* missing = recipe_.reading.find("missing");
    missing_ = missing == nullptr ? "pass" : missing->text();
    options.set("types", types);
    options.set("roles", Value::list({data_names_, request_.carry}));
    options.set("missing", "pass");
    options.set("counts_gaps", missing_ == "keep");
    return as_settings(options);
  }

  std::unique_ptr<LoadedSource> read() {
    std::vector<Frame> roles = cells_.read(request_.data.name(), reader_options(), 3, bench_);
    result_.carried = roles[1].view().names();
    for (const std::string& name : result_.carried) {
      const auto is_among = [&](const std::vector<std::string>& names) {
        return std::ranges::any_of(names, [&](const std::string& other) {
          return tables::ascii_lower(other) == tables::ascii_lower(name);
        });
      };
      need(!is_among(recipe_.secret), "\"{}\" is the secret, and cannot be carried", name);
      need(!is_among(data_names_), "\"{}\" is among the fit's columns, and cannot be carried too",
           name);
    }
    Sample rows;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const ColumnView column = roles[0][i];
      // Nothing but gaps shows the reader no numbers.
      if (!columns_[i].categorical && column.level_count() == 1 && columns::gap_code(column)) {
        rows.data.add(column.name(), std::vector(roles[0].rows(), unknown), ColumnType::integer);
      } else {
        rows.data.builder().copy(column);
      }
    }
    columns::mark_gaps(rows.data);
    columns::UsableRows usable(rows.data.rows());
    if (missing_ == "drop") usable.leave_out_gaps(rows.data, columns::Gaps::all);
    kept_rows_ = usable.rows();
    if (!usable.all()) {
      const std::string loss = R"(the fit is of a table with missing = "drop": )" + usable.loss();
      need(!kept_rows_.empty(), loss);
      context_.warn(loss);
      rows.data = columns::table_of_rows(rows.data, kept_rows_);
    }
    for (const std::string& name : step_columns(recipe_.included_target, data_names_)) {
      if (const auto place = rows.data.view().find(name)) rows.target.borrow(rows.data[*place]);
    }
    return std::make_unique<LoadedSource>(Use{"table", Value::table(request_.reading), {}},
                                          std::move(rows), missing_ == "keep");
  }

  void publish(const LoadedSource& source, const Fitted& fitted, bool as_text) {
    bench_.begin("drawing the release");
    const Frame& data = fitted.judged.data;
    Context secure = bench_.host.context(bench_.recorder, secure_stream(), bench_.threads);
    const Frame drawn = checked_release(fitted.mechanism, data, secure);
    const Frame shown = published(fitted.mechanism, data, drawn, secure);
    require_secret_absent(shown, recipe_.secret);
    // As at the fit's release, since a few rows have no spread to go by.
    Exponents exponents(shown.columns());
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      const auto known = recipe_.rounding.find(shown[i].name());
      if (known != recipe_.rounding.end() && !shown[i].categorical()) exponents[i] = known->second;
    }
    const Frame file = rounded(shown, exponents);
    std::vector<std::size_t> origins(data.rows());
    for (std::size_t row = 0; row < origins.size(); ++row)
      origins[row] = kept_rows_[source.origin(row)];
    // A cell is copied only if its spelling tells no more than its value, which nothing here
    // checks.
    cells_.compare(data, file, origins, {data_names_.begin(), data_names_.end()});
    std::vector<std::size_t> order = secure.random().permutation(data.rows());
    if (request_.keep_order) std::ranges::sort(order);
    std::vector<std::size_t> in_table(order.size());
    std::ranges::transform(order, in_table.begin(), [&](std::size_t row) { return origins[row]; });
    const auto written = [&](bool texts) {
      std::vector<Data::Column> all;
      all.reserve(result_.carried.size());
      for (const std::string& name : result_.carried)
        all.push_back(cells_.own(name, in_table, texts));
      std::ranges::move(cells_.write(data, file, exponents, order, texts), std::back_inserter(all));
      return all;
    };
    result_.cells = written(as_text);
    if (request_.in_memory) result_.typed_cells = as_text ? written(false) : result_.cells;
    result_.mechanism = recipe_.mechanism.label;
    result_.rows = data.rows();
    result_.columns = columns::without_marks(file).view().names();
    result_.shuffled = !request_.keep_order;
    result_.unit = recipe_.unit;
  }

  const ApplyRequest& request_;
  const Bench& bench_;
  Context context_;
  FitFile file_;
  Recipe recipe_;
  std::vector<FitColumn> columns_;
  TableCells cells_;
  std::vector<std::string> data_names_;
  std::string missing_;
  std::vector<std::size_t> kept_rows_;  // the table's, where the fit's source dropped gaps
  Applied result_;
};

}  // namespace

Applied apply_fit(const ApplyRequest& request, const Bench& bench) {
  need(request.fit.empty() != request.fit_file.empty(), "give one of ‹fit› and ‹fit_file›");
  return Applier(request, bench).run();
}

void write_applied(const std::filesystem::path& out, const Applied& applied) {
  Replacement(out,
              is_parquet_output(out) ? tables::parquet_file(applied.cells, out.string())
                                     : csv_file(applied.cells),
              Content::other)
      .commit();
}

}  // namespace leaklab::host
