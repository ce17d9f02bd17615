#include "release/release.hpp"

#include <iostream>
#include <sstream>

#include "shell/supervised.hpp"
#include "release/statement.hpp"
#include "runner/provenance.hpp"
#include "spec/preview.hpp"
#include "system/replacement.hpp"
#include "store/store.hpp"

namespace leaklab::cli {
namespace {

namespace fs = std::filesystem;
using namespace host;

ReleasePlan plan_of_only_mechanism(const Spec& spec) {
  if (spec.sources.size() > 1 || spec.mechanisms.size() > 1) {
    const Entry& second = spec.sources.size() > 1 ? spec.sources[1] : spec.mechanisms[1];
    throw BadInput(
        second.where +
        ": a release needs one source and one mechanism, with no sweep; or choose a cell "
        "of a run with --from RESULTS --cell ID");
  }
  return {spec, spec.sources.front(), spec.mechanisms.front()};
}

ReleasePlan plan_of_cell(const Spec& spec, const Results& results, const std::string& id,
                         Provenance& provenance) {
  const auto stored = std::ranges::find(results.cells, id, &CellResult::id);
  if (stored == results.cells.end()) {
    throw BadInput("the results have no cell \"" + id +
                   "\"; `compare` and `export` show the cells");
  }
  const Grid grid(spec);
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    if (grid.id(cell) != id) continue;
    const Point point = grid.at(cell);
    if (!provenance.current(*stored, point)) {
      throw BadInput("the table, a plugin or leaklab has changed since cell " + id +
                     " ran; run the spec again");
    }
    return {spec, point.source, point.mechanism, point.samples, point.repeat};
  }
  throw BadInput("cell " + id + " is not in the grid of " + spec.file.string() +
                 "; if the results were merged, give --from the file that the cell was run into");
}

class ReleaseCommand : public Command {
 public:
  std::string summary() const override {
    return "Apply a spec's mechanism to its table, if the budget is met";
  }

  void declare(Options& options) override {
    options.positional("SPEC", spec_file_, "A spec with one table and one mechanism");
    options.value("out", "FILE", out_, "The CSV file to write").required();
    options.flag("keep-order", keep_order_, "Do not shuffle the rows; their order can leak");
    options.value("max-leakage", "E", max_leakage_, "A budget to verify, in the spec's unit");
    options.value("save-fit", "FILE", save_fit_, "Save the fitted mechanism, which is sensitive");
    options.value("load-fit", "FILE", load_fit_, "Use a saved fit on this spec's rows");
    options.value("from", "RESULTS", from_, "Take the spec from these results, with --cell");
    options.value("cell", "ID", cell_,
                  "Release the mechanism of this cell, fitted as it was there");
    options.value("set", "KEY=VALUE", spec_options_.overrides, "Change the spec, as for `run`");
    options.value("jobs", "N", jobs_, "Cores to use; all by default");
    options.flag("allow-commands", spec_options_.allow_commands,
                 "Let the spec run the programs that it names");
  }

  int run(Session& session) override {
    check_flags();
    Catalog& catalog = session.host.catalog();
    const Results results = from_ ? load_results(*from_) : Results{};
    const Spec spec = read(results, catalog);
    std::optional<Provenance> provenance;
    if (cell_) provenance.emplace(spec, catalog);
    ReleasePlan plan = cell_ && provenance ? plan_of_cell(spec, results, *cell_, *provenance)
                                           : plan_of_only_mechanism(spec);
    if (plan.mechanism.steps.empty())
      throw BadInput(plan.mechanism.where + ": a release needs a [mechanism]");
    protect_inputs(plan);
    if (max_leakage_) plan.max_leakage = *max_leakage_ / per_nat(spec.unit);
    if (load_fit_) plan.load_fit = fs::absolute(*load_fit_);
    plan.save_fit = save_fit_.has_value();
    plan.keep_order = keep_order_;
    plan.of_stored_cell = cell_.has_value();

    Recorder reports;
    const fs::path folder = fs::current_path();
    const Release release = make_release(plan, {session.host, reports, jobs_});
    fs::current_path(folder);  // a plugin may have left it
    if (provenance && provenance->look_again({plan.source, 0, plan.mechanism, 1, plan.mechanism})) {
      throw BadInput("a file that the cell read was changed meanwhile; nothing was written");
    }
    for (const std::string& warning : reports.warnings) warn(warning);
    if (!release.refusal.empty()) {
      std::cerr << "refused: " << release.refusal << ".\nNothing was written.\n";
      return exit_failed;
    }
    const std::string said = statement(plan, release, out_);
    write(release);
    std::cout << said;
    return exit_done;
  }

 private:
  void check_flags() const {
    if (from_.has_value() != cell_.has_value()) throw BadInput("--from and --cell go together");
    if (!spec_file_ && !from_) throw BadInput("give a SPEC, or --from RESULTS --cell ID");
    if (max_leakage_ && *max_leakage_ <= 0) throw BadInput("--max-leakage must be above 0");
    if (jobs_ == 0) throw BadInput("--jobs must be at least 1");
  }

  // Neither file is replaced until both are written.
  void write(const Release& release) const {
    std::optional<Replacement> fit;
    if (save_fit_) fit.emplace(*save_fit_, release.fit, Content::fit);
    Replacement table(out_, release.csv, Content::other);
    if (fit) fit->commit();
    table.commit();
  }

  Spec read(const Results& results, Catalog& catalog) const {
    SpecOptions options{{}, spec_options_.allow_commands};
    std::istringstream stored(field(results.provenance, "overrides"));
    for (std::string line; std::getline(stored, line);) options.overrides.push_back(line);
    std::ranges::copy(spec_options_.overrides, std::back_inserter(options.overrides));
    const Preview refuse_sweep = [&](const Spec& ends) {
      if (!cell_) plan_of_only_mechanism(ends);
    };
    if (spec_file_) return read_spec(*spec_file_, catalog, options, refuse_sweep);
    return parse_spec(field(results.provenance, "spec"), field(results.provenance, "spec_file"),
                      catalog, options);
  }

  // Also fails now, and not after a long fit, where a file cannot go.
  void protect_inputs(const ReleasePlan& plan) const {
    std::vector<fs::path> taken = plan.source.inputs;
    std::ranges::copy(plan.mechanism.inputs, std::back_inserter(taken));
    taken.push_back(plan.spec.file);
    if (from_) taken.emplace_back(*from_);
    if (load_fit_) taken.emplace_back(*load_fit_);
    std::vector<std::string> outputs{out_};
    if (save_fit_) outputs.push_back(*save_fit_);
    for (const std::string& output : outputs) {
      const fs::path target = fs::weakly_canonical(fs::absolute(output));
      if (!fs::is_directory(target.parent_path()) || fs::is_directory(target)) {
        throw BadInput("cannot write " + output + ": name a file in a folder that exists");
      }
      for (const fs::path& file : taken) {
        if (fs::weakly_canonical(fs::absolute(file)) == target) {
          throw BadInput("writing " + output + " would replace a file that this release uses");
        }
      }
      taken.push_back(target);
    }
    check_replaceable(out_, Content::other);
    if (save_fit_) check_replaceable(*save_fit_, Content::fit);
  }

  std::optional<std::string> spec_file_;
  SpecOptions spec_options_;
  std::string out_;
  std::optional<std::string> save_fit_;
  std::optional<std::string> load_fit_;
  std::optional<std::string> from_;
  std::optional<std::string> cell_;
  std::optional<double> max_leakage_;
  std::size_t jobs_ = available_cores();
  bool keep_order_ = false;
};

}  // namespace

std::unique_ptr<Command> make_release_command() {
  return supervised(std::make_unique<ReleaseCommand>());
}

}  // namespace leaklab::cli
