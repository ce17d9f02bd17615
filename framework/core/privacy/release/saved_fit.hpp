// A fitted mechanism in a file: a first line with the format version, a checksum, and the encoded
// mechanism's identity, tuned value, columns and state. Version 2 adds the fit's record, and
// version 3 starts with the recipe that `apply` needs in place of a spec.
#pragma once

#include "release/table_sketch.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {

// What a saved fit remembers of the checks before its release. The rows that it did not see cannot
// be told later from the table alone.
struct FitRecord {
  TableSketch table;
  std::string trial;  // a digest of the table, of a seeded release of it, and of the judges
  Findings findings;
};

// A fit's bytes, and what messages call it.
struct FitFile {
  FitFile(const std::filesystem::path& file);
  FitFile(std::string called, std::string content)
      : name(std::move(called)), bytes(std::move(content)) {}

  std::string name;
  std::string bytes;
};

bool can_be_saved(const Mechanism& mechanism);

// The bytes of the file, with no recipe yet. Throws BadInput if the mechanism cannot be saved.
std::string encode_fit(const Entry& entry, const Fitted& fitted, Context& context,
                       const std::optional<FitRecord>& record = {});

std::string with_recipe(const std::string& fit, const std::string& recipe);

bool has_recipe(const FitFile& file);

// Throws BadInput if the fit has none.
std::string recipe_in(const FitFile& file);

struct FitColumn {
  std::string name;
  bool categorical = false;
  std::size_t levels = 0;
};

// The columns that the mechanism read. Throws BadInput.
std::vector<FitColumn> columns_in(const FitFile& file, const Entry& entry);

// Throws BadInput unless the file is a sound fit of this mechanism.
void require_fit_of(const FitFile& file, const Entry& entry);

// The columns that had gaps at the fit, if the mechanism saw those. Throws BadInput.
std::set<std::string> gaps_known_to(const FitFile& file, const Entry& entry);

struct LoadedFit {
  // Its `judged` rows are all of the source's, with the columns in the fit's order and the
  // categories under the fit's codes.
  Fitted fitted;
  std::optional<FitRecord> record;  // none in version 1, or if no row was looked at
};

// Throws BadInput.
LoadedFit load_fit(const FitFile& file, const Entry& entry, const LoadedSource& source,
                   Context& context);

}  // namespace leaklab::host
