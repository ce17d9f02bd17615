// The mutual information between columns of a table.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/output.hpp>
#include <leaklab/value.hpp>

namespace leaklab {

struct EstimateRequest {
  Data data{};
  std::vector<std::string> a{};  // with `each`, all other columns by default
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
};

struct Estimates {
  struct Finding {
    std::vector<std::string> a;
    Estimate estimate{};
    double p_value = unknown;  // against independence, or conditional independence
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
    std::string refusal{};  // with `each`, why this column has no estimate
    std::size_t rows = 0;   // that it used: those with no gap in its columns, unless gaps count
  };

  EstimateRequest request;
  std::size_t rows = 0;             // that were used; with `each`, the most that a column had
  std::vector<Finding> findings{};  // the largest first; one, unless `each` was asked for
  std::vector<std::string> table_warnings{};
  Messages warnings{};  // all of them

  const Estimate& estimate() const { return findings.at(0).estimate; }
};

}  // namespace leaklab
