// A mechanism applied to a real table, if its budget is met.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/handles.hpp>
#include <leaklab/record.hpp>
#include <leaklab/run.hpp>

namespace leaklab {

struct ReleaseRequest {
  SpecInput spec{};                            // with one table and one mechanism
  std::optional<std::filesystem::path> out{};  // a CSV or .parquet file to write
  std::optional<double> max_leakage{};         // a budget to verify, in the spec's unit
  bool keep_order = false;                     // of the rows, which can leak
  std::optional<std::filesystem::path> save_fit{};
  std::optional<std::filesystem::path> load_fit{};
  // Releases the mechanism of a stored cell, fitted as it was there. The results hold the spec.
  std::optional<std::filesystem::path> from{};
  std::optional<std::string> cell{};
  bool in_memory = false;  // also give `typed_cells`, and the `fit` if the mechanism can be saved
  bool certify = false;    // the budget binds on the certificate, and so do tuning and the fit
  std::optional<std::filesystem::path> record{};  // see ReviewRecord
};

// A judgement that a budget rests on.
struct Check {
  enum class On : std::uint8_t { draw, unseen_rows, all_rows };
  On on = On::draw;
  std::size_t rows = 0;
  Estimate figure{};
  std::vector<Metric> tail{};  // what else the judge says, such as of single rows
  std::vector<std::string> warnings{};
};

// Upper bounds for the population that a table's rows were drawn from. All hold at once.
struct Certificate {
  double leakage = unknown;  // I(S;Y), in nats
  // The most by which any rule's true-positive rate for a class exceeds its false-positive rate.
  double gap = unknown;
  double guess = unknown;  // the most that the release adds to anyone's share of right guesses
  Evidence evidence{};
  std::size_t rows = 0;  // that it rests on; people, if they are the unit of release
  bool earlier = false;  // those rows are of the table that a saved fit was made on
};

struct Findings {
  std::vector<Check> checks;  // of leakage: on the rows that the fit did not see, then on all
  std::string unchecked;      // why there are none
  std::optional<Estimate> distortion;
  bool unseen_at_the_fit = false;  // the unseen rows are those of the saved fit's own table
  std::optional<Certificate> certificate{};
  std::string uncertified{};  // why there is none
};

struct Budgets {
  std::optional<double> leakage{};  // in nats
  std::optional<double> distortion{};
  bool certified = false;  // that of leakage binds on the certificate
};

struct Release {
  std::string refusal;  // if set, there is no `table` and no `fit`, and nothing was written
  Frame table;          // the released values; a gap is NaN, or the category LEAKLAB_GAP
  std::vector<std::optional<int>> rounding;  // the power of ten to which each column is rounded
  std::string fit;                           // what `save_fit` holds
  std::string file;                          // `out`
  std::string unit = "nats";  // the spec's, for showing; all numbers here are in nats
  std::string mechanism;
  bool shuffled = true;

  std::size_t rows = 0;
  std::vector<std::string> secret;
  std::string about;                 // the secret as it was judged
  std::vector<std::string> columns;  // each with its grid, if it has one
  std::optional<Value> tuned;        // the value that tuning found
  std::string tuned_parameter;
  bool fitted_here = false;  // on half of these rows
  Budgets budgets;
  double secret_entropy = unknown;  // unknown for a continuous secret
  Findings findings;
  std::vector<Metric> reached;  // in the file, of what the mechanism promises
  std::vector<Metric> utility;
  std::vector<std::string> unmeasured;  // the spec's measures that do not apply, and why
  std::optional<Claim> claim;
  std::vector<std::string> reading;  // how cells were read and written
  std::string unclaimed;             // why a mechanism that offers a claim has none here
  Messages warnings;
  // The same rows as the file has them: untouched cells as they were, and dates as dates. For a CSV
  // file every column is text; otherwise each has its type.
  std::vector<Data::Column> cells{};
  std::vector<Data::Column> typed_cells{};  // those with their types, whatever the file
  // On all rows: `secret.COLUMN` and `class.COLUMN=VALUE`; with known columns also `known`,
  // `added`, and what `attack` finds. docs/exposure.md says what each is.
  std::vector<Metric> exposure{};
  bool dependent_rows = false;  // the source has a `group`, or is `serial`
  std::optional<std::size_t> window{};
  ReviewRecord record{};
};

}  // namespace leaklab
