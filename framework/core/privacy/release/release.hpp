// Applies a mechanism to a real table: fits it, verifies its budget, and draws the release.
#pragma once

#include <leaklab/handles.hpp>

#include "stages/fit.hpp"

namespace leaklab::host {

struct ReleasePlan {
  const Spec& spec;
  const Entry& source;
  const Entry& mechanism;
  std::size_t samples = 0;  // with `repeat`, names the fit of a stored cell
  std::size_t repeat = 1;
  std::optional<double> max_leakage{};  // in nats, beside any budget in the spec
  std::optional<std::filesystem::path> load_fit{};
  bool save_fit = false;
  bool keep_order = false;
  bool of_stored_cell = false;
  bool as_text = false;    // the cells go into a CSV file
  bool in_memory = false;  // as in the request
  bool certify = false;    // the verdict binds on the certificate
};

// The fit takes its randomness from the spec's seed; the noise and the order of the rows come from
// the operating system. Warnings go to the bench's recorder.
Release make_release(const ReleasePlan& plan, const Bench& bench);

// A release under a claim of differential privacy, which the settings alone must earn. If they do
// not, no row is read, and the result holds nothing but `unclaimed`.
Release release_privately(const ReleasePlan& plan, const Bench& bench);

// Of the `file` that is released, and not of another draw. The cell has the output behind it.
void measure_utility(const Spec& spec, const LoadedSource& source, Cell cell, const Blocks& blocks,
                     FrameView file, const Bench& bench, Release& result);

// Moves what the last check says of who is exposed into its place. With known columns, it adds what
// `attack` makes of them and the file, which is the release of `cell`.
void find_exposure(const Rows& rows, const Cell& cell, const Blocks& blocks, const Bench& bench,
                   Release& result);

// Throws BadInput if one of the columns is named like one of the secret's.
void require_secret_absent(FrameView file, const std::vector<std::string>& secret);

// Or else CSV. Refuses a name that promises another format.
bool is_parquet_output(const std::filesystem::path& out);

// The job of Session::release, in two parts, since files are not written where plugins run.
// Neither file is replaced until both are written.
Release release(const ReleaseRequest& request, const Bench& bench);
void write_release(const ReleaseRequest& request, Release& release);  // adds to its record

}  // namespace leaklab::host
