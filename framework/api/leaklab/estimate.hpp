// The mutual information between columns of a table.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/output.hpp>
#include <leaklab/value.hpp>

namespace leaklab {

struct EstimateRequest {
  Data data{};
  std::vector<std::string> a{};  // all other columns by default
  std::vector<std::string> b{};
  std::vector<std::string> given{};  // what the attacker already knows
  bool each = false;                 // rank every column of `a` by itself
  std::string estimator = "auto";
  Settings settings{};                   // its parameters
  std::vector<std::string> overrides{};  // more of them, each as KEY=VALUE
  std::size_t permutations = 0;          // of a test against independence
  std::size_t seed = 1;
  std::string unit = "nats";  // or "bits"
  Settings reading{};         // `types`, `missing` and the keys of docs/data-files.md
  // Every column of `a` against every other or, if there is a `b`, against each of its columns.
  bool matrix = false;
  bool pairs = false;  // with `each`, also rank every two columns of `a` together
  // Choose this many columns of `a`, each time the one that tells most of `b` beyond those before.
  std::size_t select = 0;
  // Rows that are not independent; see docs/dependent-rows.md.
  std::string group{};   // the column that tells whose a row is
  bool serial = false;   // the rows, of each group, are in time order
  std::int64_t lag = 0;  // `a` is taken this many rows before `b` and `given`; it implies `serial`
  // Above 0, the transfer entropy: so many past rows of `b` and of `given` are what is given.
  std::size_t history = 0;
  std::vector<std::int64_t> lags{};  // in place of `lag`, an estimate at each of these

  bool in_time() const { return serial || lag != 0 || history > 0 || !lags.empty(); }
  bool asks_many() const { return each || matrix || select > 0 || !lags.empty(); }
};

// What `from`, `lag` rows earlier, tells of `to` beyond the last `history` rows of `to` and
// `given`.
struct TransferRequest {
  Data data{};
  std::vector<std::string> from{};
  std::vector<std::string> to{};
  std::size_t history = 1;
  std::size_t lag = 1;
  std::vector<std::string> given{};  // other series
  std::string group{};               // the column that tells several recordings apart
  // The rest are those of an EstimateRequest.
  std::string estimator = "ksg";
  Settings settings{};
  std::vector<std::string> overrides{};
  std::size_t permutations = 0;
  std::size_t seed = 1;
  std::string unit = "nats";
  Settings reading{};
  std::vector<std::int64_t> lags{};
};

struct Estimates {
  struct Finding {
    std::vector<std::string> a;
    Estimate estimate{};
    double p_value = unknown;  // against independence, or conditional independence
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
    std::string refusal{};  // among many, why this one has no estimate
    std::size_t rows = 0;   // that it used: those with no gap in its columns, unless gaps count
    std::vector<std::string> b{};
    std::vector<std::string> given{};  // with `select`, also the columns that were chosen before
    // With many questions: under it, the chance of even one false finding is at most this.
    double p_adjusted = unknown;
    std::int64_t lag = 0;
  };

  EstimateRequest request;
  std::size_t rows = 0;             // that were used; among many, the most that one had
  std::vector<Finding> findings{};  // largest first, but in order for `matrix`, `select`, `lags`
  std::vector<std::string> table_warnings{};
  Messages warnings{};  // all of them

  const Estimate& estimate() const { return findings.at(0).estimate; }
};

}  // namespace leaklab
