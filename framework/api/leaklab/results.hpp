// The results of a run, as plain values. docs/results.md says what each means.
#pragma once

#include <leaklab/output.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace leaklab {

using Fields = std::vector<std::pair<std::string, std::string>>;

// From best to worst.
enum class Verdict : std::uint8_t { met, unverified, not_met };

struct Budget {
  enum class On : std::uint8_t { leakage, distortion };
  On on = On::leakage;
  double limit = 0;  // leakage is in nats, but among results in their unit
};

// How the tuning of a mechanism to a budget ended.
struct Tuned {
  Budget budget;
  Verdict verdict = Verdict::not_met;
  Estimate confirmed{};  // its confidence holds over all tries
};

// A source, mechanism or method with its resolved parameters. Many cells share one.
struct Setup {
  std::string label;
  Fields parameters;
};

enum class Status : std::uint8_t { ok, skipped, failed };

// One number. Information is in the spec's unit.
struct Row : Metric {
  double seconds = 0;
  Status status = Status::ok;
  std::string message{};

  Estimate figure() const { return {value, low, high, interval, Side::none, evidence}; }
};

struct CellResult {
  std::string id;
  std::shared_ptr<const Setup> source;
  std::shared_ptr<const Setup> mechanism;
  std::shared_ptr<const Setup> method;
  std::size_t samples = 0;
  std::size_t repeat = 0;  // from 1
  std::string inputs;      // a hash of the files that it read, the unit and the version
  std::string plugins;     // KIND/NAME=HASH of each one that it asked for, with spaces between
  std::vector<Row> rows;
  std::vector<Curve> curves;
  std::optional<Tuned> tuned{};
  std::string file{};  // the result file that holds it; "" for results only in memory

  LEAKLAB_EXPORT bool failed() const;
};

struct Results {
  Fields provenance;
  std::vector<CellResult> cells;
  std::vector<CellResult> retired;     // of earlier forms of the spec, kept in case they come back
  std::vector<std::string> caveats{};  // what a summary of them must add
};

}  // namespace leaklab
