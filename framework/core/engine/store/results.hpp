// The results of a run, as plain values.
#pragma once

#include <leaklab/output.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evidence/evidence.hpp"
#include "text/text.hpp"

namespace leaklab::host {

using Fields = std::vector<std::pair<std::string, std::string>>;

// The value under `key`, or "".
const std::string& field(const Fields& fields, std::string_view key);

// A source, mechanism or method with its resolved parameters. Many cells share one.
struct Setup {
  std::string label;
  Fields parameters;
};

enum class Status : std::uint8_t { ok, skipped, failed };

std::string status_name(Status status);
std::string interval_name(Interval interval);  // "" for none

// One number. Information is in the spec's unit.
struct Row : Metric {
  double seconds = 0;
  Status status = Status::ok;
  std::string message{};

  Estimate figure() const { return {value, low, high, interval, Side::none, evidence}; }
};

// Completes the evidence of a row that has a number. Utility is about no secret.
void add_evidence(Row& row, Subject subject, double confidence);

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

  bool failed() const;
};

struct Results {
  Fields provenance;
  std::vector<CellResult> cells;
  std::vector<CellResult> retired;     // of earlier forms of the spec, kept in case they come back
  std::vector<std::string> caveats{};  // what a summary of them must add
};

// A parameter's column in the tidy table, such as "mechanism.scale".
struct ParameterColumn {
  std::string name;
  std::string key;
  std::shared_ptr<const Setup> CellResult::* owner;
  bool numeric = true;

  const std::string& of(const CellResult& cell) const {
    return field((cell.*owner)->parameters, key);
  }
};

using CellList = std::vector<const CellResult*>;

CellList pointers_to(const std::vector<CellResult>& cells);
std::vector<ParameterColumn> parameter_columns(const CellList& cells);

}  // namespace leaklab::host
