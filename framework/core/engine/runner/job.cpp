#include <fmt/format.h>

#include <unordered_set>

#include "evidence/words.hpp"
#include "executors/slurm.hpp"
#include "runner/run.hpp"
#include "store/side_by_side.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

std::filesystem::path file_for(const RunRequest& request, const Spec& spec) {
  if (request.out || !request.folder) return request.out.value_or("");
  const auto& shard = request.shard;
  const std::string part = shard ? fmt::format(".shard-{}-of-{}", shard->index, shard->count) : "";
  return *request.folder / (spec.name + part + ".h5");
}

Spec checked_spec(const RunRequest& request, const Means& means) {
  Spec spec = read_spec(request.spec, means.host.catalog(), [&](const Spec& ends) {
    if (request.only) return;  // the listed cells may use none of the ends
    Run trial(ends, {}, means);
    trial.check(trial.missing([](const std::string&) { return nullptr; }));
  });
  try {
    const SlurmJob job("", spec.slurm, means.monitor);
  } catch (const BadInput& error) {
    throw BadInput(spec.slurm_where + ": " + error.what());
  }
  return spec;
}

// The missing cells that may run, counted in the plan.
std::vector<std::size_t> planned(const RunRequest& request, const Run& run,
                                 std::vector<std::size_t> cells, RunPlan& plan) {
  if (request.only) {
    const std::unordered_set<std::string> ids(request.only->begin(), request.only->end());
    plan.unlisted =
        std::erase_if(cells, [&](std::size_t cell) { return !ids.contains(run.grid().id(cell)); });
  }
  plan.to_run = cells.size();
  return cells;
}

void rehearse(const RunRequest& request, Run& run, Monitor& monitor, RunOutcome& outcome) {
  const auto& file = outcome.plan.file;
  const Results stored =
      std::filesystem::exists(file) ? load_results(file, monitor.warner()) : Results{};
  std::unordered_map<std::string, const CellResult*> by_id;
  for (const auto* cells : {&stored.retired, &stored.cells}) {
    for (const CellResult& cell : *cells) by_id[cell.id] = &cell;
  }
  const auto missing =
      run.missing([&](const auto& id) { return request.force ? nullptr : by_id[id]; });
  for (const std::string& failure : run.check(planned(request, run, missing, outcome.plan))) {
    monitor.say({Message::Level::failure, failure});
    outcome.succeeded = false;
  }
}

}  // namespace

RunOutcome run_spec(const RunRequest& request, const Means& means) {
  const Shard shard = request.shard.value_or(Shard{});
  need(shard.index >= 1 && shard.index <= shard.count, "‹shard› must be I/N with I from 1 to N");
  need(!request.only || means.executor.computes_here(), "‹only› goes with the local executor");
  need(!request.out || !request.out->empty(), "‹out› needs a file name");
  const Spec spec = checked_spec(request, means);
  Run run(spec, shard, means);
  RunOutcome outcome{{file_for(request, spec), run.size()}, {}, spec.repeats};
  if (request.dry_run) {
    rehearse(request, run, means.monitor, outcome);
    return outcome;
  }

  Store store(outcome.plan.file, means.monitor.warner());
  const auto stored = [&](const auto& id) { return request.force ? nullptr : store.find(id); };
  const auto missing = planned(request, run, run.missing(stored), outcome.plan);
  run.check(missing);
  for (const std::size_t cell : missing) {
    if (request.force) store.outdate(run.grid().id(cell));
  }
  means.monitor.stop_if_cancelled();
  means.monitor.note(plan_text(outcome.plan));
  std::vector<std::string> ids(run.grid().size());
  for (std::size_t cell = 0; cell < ids.size(); ++cell) ids[cell] = run.grid().id(cell);
  store.begin(run.provenance().fields(), std::move(ids),
              [&](std::size_t cell, const CellResult& kept) {
                return run.provenance().current(kept, run.grid().at(cell));
              });
  means.monitor.begin("cells", missing.size());
  const std::size_t unfinished = means.executor.compute(run, missing, store);
  means.monitor.begin("");
  store.save();
  means.monitor.stop_if_cancelled();

  Results& results = outcome.results;
  results.provenance = run.provenance().fields();
  results.cells = store.take_cells();
  for (CellResult& cell : results.cells) cell.file = outcome.plan.file.string();
  results.caveats = absence_caveats(run.grid().size() - results.cells.size(), results.cells.size());
  outcome.succeeded =
      unfinished == 0 && std::ranges::none_of(results.cells, [](const CellResult& cell) {
        return cell.failed() || (cell.tuned && cell.tuned->verdict == Verdict::not_met);
      });
  return outcome;
}

}  // namespace leaklab::host
