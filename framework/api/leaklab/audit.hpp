// A test of a claim of differential privacy. It can refute a claim, and never proves one.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/handles.hpp>
#include <leaklab/observer.hpp>

#include <algorithm>

namespace leaklab {

// What is left unset is the mechanism's own.
struct AuditRequest {
  std::optional<std::string> mechanism{};
  Settings settings{};                   // its parameters
  std::vector<std::string> overrides{};  // more of them, each as KEY=VALUE
  std::vector<Data> samples{};           // in its place, outputs under two neighbouring inputs
  std::optional<double> claim{};         // the epsilon to test
  std::optional<double> delta{};
  std::optional<Claim::Neighbours> neighbours{};
  std::optional<double> sensitivity{};
  std::vector<std::vector<std::string>> inputs{};  // two rows to try, and no others
  std::size_t draws = 300'000;                     // under each input
  double confidence = 0.99;                        // shared over all inputs tried
  bool bits = false;  // also look at the low bits of floating-point outputs
  std::size_t seed = 1;
  Settings reading{};  // of the samples: `types` and the keys of docs/data-files.md
};

struct Audit {
  struct Finding {
    std::string inputs;
    double claim = unknown;  // with `delta`, for all steps between the inputs together
    double delta = 0;
    double steps = 1;
    double lower = 0;        // epsilon is at least this
    double exact = unknown;  // by the mechanism's own density
    std::string event{};
    Evidence evidence{};  // of `lower`

    bool violated() const { return lower > claim; }
  };

  std::vector<Finding> findings;  // they stop at the first violation
  double confidence = unknown;    // of all of them together
  Messages warnings{};

  bool violated() const { return std::ranges::any_of(findings, &Finding::violated); }
};

}  // namespace leaklab
