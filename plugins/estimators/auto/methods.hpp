// The methods that `auto` chooses among. Each is explained at the top of its own file.
#pragma once

#include <cstddef>
#include <functional>
#include <leaklab/context.hpp>
#include <optional>
#include <string>
#include <vector>

#include "links.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// One method's answer, in nats.
struct Candidate {
  std::string method{};
  double value = 0;
  // The method's own noise, apart from the sampling noise that all methods share. The largest of
  // several answers reads high by about this much, so a method is marked down by a multiple of it.
  double noise = 0;
  // A function, since it can cost more than the value and only the chosen method's is needed.
  std::function<double()> standard_error{};
  // What fitting on limited rows is thought to have cost; it extends the interval upwards.
  double shortfall = 0;
  bool lower_bound = false;
  std::vector<std::string> warnings{};
};

using MaybeCandidate = std::optional<Candidate>;

inline std::function<double()> known(double standard_error) {
  return [standard_error] { return standard_error; };
}

// The answers of all the methods that suit the problem. The chosen one comes first.
std::vector<Candidate> ranked_candidates(const Problem& problem, Context& context);

// Nothing, unless almost every row lies in a cell with several others.
MaybeCandidate dense_counts(const Levels& a, const Levels& b);

Candidate sparse_counts(const Levels& a, const Levels& b, Random& random);

// The models that the data does not contradict. There are none unless all columns are continuous.
std::vector<Candidate> elliptical_candidates(const Problem& problem);

// The Gaussian formula on normal scores, unchecked: how much of the dependence is plain to see.
double copula_information(const Problem& problem);

// From `ksg` on normal scores. Nothing if the problem does not suit it, or if it is not installed,
// which is then noted.
MaybeCandidate neighbour_candidate(const Problem& problem, std::size_t k, Context& context);

MaybeCandidate curve_candidate(const Variable& x, const Variable& y);

// The differential entropy. A tie is an atom, which has none, so a spacing of zero gives nothing.
std::optional<double> spacing_entropy(std::vector<double> values, double least_spacing);

// `rival` is the best value so far; training gives up sooner when it stays far behind that.
Candidate network_candidate(const Problem& problem, const Links& links, double rival,
                            Context& context);

}  // namespace leaklab::automatic
