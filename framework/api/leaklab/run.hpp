// An experiment: the cells of a spec, each computed once.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/results.hpp>
#include <leaklab/value.hpp>

#include <filesystem>
#include <map>

namespace leaklab {

// A spec: in a file, as TOML text, or as values. Paths in it are relative to `file`.
struct SpecInput {
  std::filesystem::path file{};
  std::string text{};
  Settings keys{};
  std::map<std::string, Data> tables{};  // a `path` in the spec may be one of these names
  std::vector<std::string> overrides{};  // such as "seed=2" or "mechanism.scale=[1,2]"
  bool allow_commands = false;  // lets the spec run the programs and .py files that it names
};

// Shard `index` of `count`, from 1, takes every count-th group of cells.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;

  bool holds(std::size_t group) const { return group % count == index - 1; }
};

struct RunRequest {
  SpecInput spec;
  // The result file, whose cells are kept where nothing that they used has changed. Without one it
  // is NAME.h5 in `folder`, and without that the results stay in memory.
  std::optional<std::filesystem::path> out{};
  std::optional<std::filesystem::path> folder{};
  std::optional<Shard> shard{};
  std::optional<std::vector<std::string>> only{};  // the ids of the cells that may run
  bool dry_run = false;                            // check the spec and count the cells
  bool force = false;                              // compute stored cells again too
};

struct RunPlan {
  std::filesystem::path file;
  std::size_t cells = 0;
  std::size_t to_run = 0;
  std::size_t unlisted = 0;  // missing, but not among `only`
};

struct RunOutcome {
  RunPlan plan;
  Results results{};
  std::size_t repeats = 1;
  // No cell failed, missed its budget or was left unfinished; in a dry run, no plugin crashed.
  bool succeeded = true;
  Messages warnings{};
};

}  // namespace leaklab
