// The cells of a spec: source × samples × mechanism × repeat × method, the last changing fastest.
#pragma once

#include "spec/spec.hpp"

namespace leaklab::host {

struct Point {
  const Entry& source;
  std::size_t samples;  // 0 is the source's default
  const Entry& mechanism;
  std::size_t repeat;  // from 1
  const Entry& method;
};

class Grid {
 public:
  explicit Grid(const Spec& spec) : spec_(spec) {}

  const Spec& spec() const { return spec_; }
  std::size_t size() const;
  Point at(std::size_t cell) const;

  // The cells of a group share their rows and their fitted mechanism.
  std::size_t group_of(std::size_t cell) const { return cell / spec_.methods.size(); }

  // A hash of the seed, the repeat, the labels and all parameters.
  std::string id(std::size_t cell) const;

 private:
  const Spec& spec_;
};

}  // namespace leaklab::host
