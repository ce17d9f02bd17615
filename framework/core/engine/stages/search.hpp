// Finds the value of a parameter at which a cost just stays within a target.
#pragma once

#include <leaklab/parameters.hpp>

#include <functional>
#include <map>
#include <optional>

namespace leaklab::host {

// The cost should be monotone; which way is found out. Evaluations are kept between targets.
class Search {
 public:
  Search(Parameter range, double start, std::function<double(double)> cost);

  // Of the values within the target, the one that costs most; nothing if there is none.
  std::optional<double> solve(double target);

  double least_cost() const;

 private:
  // The search moves along an unbounded line, which these map to the parameter's range and back.
  double value_at(double position) const;
  double position_of(double value) const;

  void evaluate(double position);
  bool widen(bool want_higher);
  std::optional<std::pair<double, double>> crossing(double target) const;

  Parameter range_;
  std::function<double(double)> cost_;
  double start_;
  std::map<double, double> cost_by_position_;
  std::map<double, double> cost_by_value_;
};

}  // namespace leaklab::host
