// Runs the missing cells as a Slurm job array. Each task writes a result file of its own in
// FILE.slurm/, and what has finished is read from those files alone: Slurm forgets a job soon after
// it ends, and may have no accounting database.
#pragma once

#include "runner/run.hpp"

namespace leaklab::host {

// `command` is how a task runs the spec, less --out, --only and --jobs. Gives the number of cells
// that no task finished. An Interruption cancels the job. Call Run::begin() first.
std::size_t compute_on_slurm(Run& run, Store& store, const std::filesystem::path& out,
                             const std::vector<std::string>& command);

// Throws BadInput, with its place in the spec, for a wrong [slurm] table.
void check_slurm_options(const Spec& spec);

}  // namespace leaklab::host
