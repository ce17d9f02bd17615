#include <sstream>

#include "apply/recipe.hpp"
#include "containers/arrow_module.hpp"
#include "executors/wire.hpp"
#include "record/record.hpp"
#include "release/cells.hpp"
#include "release/release.hpp"
#include "release/saved_fit.hpp"
#include "runner/provenance.hpp"
#include "stages/certifying.hpp"
#include "store/store.hpp"
#include "system/replacement.hpp"
#include "tables/read_table.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

ReleasePlan plan_of_only_mechanism(const Spec& spec) {
  if (spec.sources.size() > 1 || spec.mechanisms.size() > 1) {
    const Entry& second = spec.sources.size() > 1 ? spec.sources[1] : spec.mechanisms[1];
    throw BadInput(
        second.where +
        ": a release needs one source and one mechanism, with no sweep; or choose a cell "
        "of a run with ‹from› RESULTS ‹cell› ID");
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
                 "; if the results were merged, give ‹from› the file that the cell was run into");
}

Spec spec_of(const ReleaseRequest& request, const Results& results, Catalog& catalog) {
  SpecInput input = request.spec;
  input.overrides.clear();
  std::istringstream stored(field(results.provenance, "overrides"));
  for (std::string line; std::getline(stored, line);) input.overrides.push_back(line);
  std::ranges::copy(request.spec.overrides, std::back_inserter(input.overrides));
  if (input.file.empty() && input.text.empty() && input.keys.empty()) {
    need(request.from.has_value(), "give a SPEC, or ‹from› RESULTS ‹cell› ID");
    input.file = field(results.provenance, "spec_file");
    input.text = field(results.provenance, "spec");
  }
  return read_spec(input, catalog, [&](const Spec& ends) {
    if (!request.cell) plan_of_only_mechanism(ends);
  });
}

// The mechanism as the request would have it fitted. Its identity stays, so its fit still loads.
Entry as_requested(Entry mechanism, const ReleaseRequest& request, const Spec& spec,
                   Catalog& catalog) {
  if (request.cell) return mechanism;
  mechanism.certify = mechanism.certify || request.certify;
  const auto states_budget = [](const Use& step) {
    return step.settings.find("max_leakage") != nullptr;
  };
  if (!request.max_leakage || mechanism.tuning ||
      std::ranges::any_of(mechanism.steps, states_budget)) {
    return mechanism;
  }
  // A mechanism that learns towards a budget, and was given none, aims at the request's.
  const double asked = *request.max_leakage / per_nat(spec.unit);
  const double aim = leakage_budget(mechanism, asked, catalog).value_or(asked);
  return aimed_at(mechanism, aim, catalog).value_or(mechanism);
}

// Also fails now, and not after a long fit, where a file cannot go.
void protect_inputs(const ReleaseRequest& request, const ReleasePlan& plan) {
  std::vector<fs::path> taken = plan.source.inputs;
  std::ranges::copy(plan.mechanism.inputs, std::back_inserter(taken));
  std::erase_if(taken, [](const fs::path& input) { return input.is_relative(); });  // in memory
  for (const auto& file : {std::optional(plan.spec.file), request.from, request.load_fit}) {
    if (file) taken.push_back(*file);
  }
  for (const auto& [output, content] :
       {std::pair(request.out, Content::other), std::pair(request.save_fit, Content::fit)}) {
    if (!output) continue;
    const fs::path target = output->empty() ? "" : fs::weakly_canonical(fs::absolute(*output));
    need(fs::is_directory(target.parent_path()) && !fs::is_directory(target),
         "cannot write " + output->string() + ": name a file in a folder that exists");
    for (const fs::path& file : taken) {
      need(fs::weakly_canonical(fs::absolute(file)) != target,
           "writing " + output->string() + " would replace a file that this release uses");
    }
    taken.push_back(target);
    check_replaceable(*output, content);
  }
}

RecordKeeper record_keeper(const ReleaseRequest& request, const ReleasePlan& plan,
                           const Bench& bench) {
  RecordKeeper keeper(request.record);
  for (const auto& [role, entry] :
       {std::pair("table", &plan.source), std::pair("mechanism's file", &plan.mechanism)}) {
    for (const fs::path& input : entry->inputs)
      keeper.input(role, tables::data_named(input.string(), bench.host.raw()));
  }
  if (!request.spec.file.empty() && request.spec.text.empty())
    keeper.input("spec", request.spec.file);
  if (request.from) keeper.input("results, with cell " + request.cell.value_or(""), *request.from);
  if (request.load_fit) keeper.input("loaded fit", *request.load_fit);
  for (const auto& file : {std::optional(plan.spec.file), request.out, request.save_fit})
    keeper.keep_clear_of(file.value_or(""));
  keeper.check_page();
  return keeper;
}

}  // namespace

bool is_parquet_output(const fs::path& out) {
  const std::string ending = tables::ascii_lower(out.extension().string());
  for (const char* other :
       {".xlsx", ".xlsm", ".xls", ".ods", ".feather", ".arrow", ".arrows", ".json", ".jsonl",
        ".ndjson", ".npy", ".npz", ".h5", ".hdf5", ".gz", ".zip"}) {
    need(ending != other,
         "cannot write {}: a release is CSV or Parquet; end ‹out› in .csv or .parquet",
         out.string());
  }
  return ending == ".parquet" || ending == ".pq";
}

Release release(const ReleaseRequest& request, const Bench& bench) {
  need(request.from.has_value() == request.cell.has_value(), "‹from› and ‹cell› go together");
  need(request.max_leakage.value_or(1) > 0 && request.max_leakage != HUGE_VAL,
       "‹max_leakage› must be a number above 0");
  const Results results =
      request.from ? load_results(*request.from, bench.monitor->warner()) : Results{};
  const Spec spec = spec_of(request, results, bench.host.catalog());
  std::optional<Provenance> provenance;
  if (request.cell) provenance.emplace(spec, bench.host);
  const ReleasePlan chosen = request.cell && provenance
                                 ? plan_of_cell(spec, results, *request.cell, *provenance)
                                 : plan_of_only_mechanism(spec);
  const Entry mechanism = as_requested(chosen.mechanism, request, spec, bench.host.catalog());
  ReleasePlan plan{spec, chosen.source, mechanism, chosen.samples, chosen.repeat};
  need(!plan.mechanism.steps.empty(), plan.mechanism.where + ": a release needs a [mechanism]");
  protect_inputs(request, plan);
  if (request.max_leakage) plan.max_leakage = *request.max_leakage / per_nat(spec.unit);
  if (request.load_fit) plan.load_fit = fs::absolute(*request.load_fit);
  plan.save_fit = request.save_fit.has_value();
  plan.keep_order = request.keep_order;
  plan.in_memory = request.in_memory;
  plan.as_text = request.out && !is_parquet_output(*request.out);
  if (request.out && !plan.as_text) tables::arrow_module(request.out->string());  // or fails now
  plan.of_stored_cell = request.cell.has_value();
  plan.certify = request.certify || mechanism.certify;
  need(!plan.certify || leakage_budget(mechanism, plan.max_leakage, bench.host.catalog()),
       "‹certify› needs a budget of leakage: give ‹max_leakage›, or tune the mechanism to one");

  const RecordKeeper keeper = record_keeper(request, plan, bench);
  bench.begin("reading the table");
  Release made = make_release(plan, bench);
  if (!made.fit.empty())
    made.fit = with_recipe(made.fit, recipe_of(plan, made, bench.host.catalog()));
  const Point point{plan.source, 0, plan.mechanism, 1, plan.mechanism};
  InputFiles files = provenance ? provenance->files_of(point) : InputFiles{};
  need(!provenance || !look_again(files, point),
       "a file that the cell read was changed meanwhile; nothing was written");
  made.record = keeper.finished();
  made.record.settings = plan.mechanism.parameters;
  return made;
}

void write_release(const ReleaseRequest& request, Release& release) {
  if (!release.refusal.empty()) return;
  std::optional<Replacement> fit;
  std::optional<Replacement> table;
  if (request.save_fit) {
    fit.emplace(*request.save_fit, release.fit, Content::fit);
    add_output(release.record, {"saved fit", request.save_fit->string()}, release.fit);
  }
  if (request.out) {
    const std::string bytes = is_parquet_output(*request.out)
                                  ? tables::parquet_file(release.cells, request.out->string())
                                  : csv_file(release.cells);
    table.emplace(*request.out, bytes, Content::other);
    add_output(release.record, {"released", request.out->string(), "", false, true}, bytes);
  } else if (request.record) {
    add_output(release.record, {"released", "none was written", "", true, true},
               pack_table(Data(release.cells)));
  }
  if (fit) fit->commit();
  if (table) table->commit();
}

}  // namespace leaklab::host
