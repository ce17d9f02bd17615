// Differential entropies of one-dimensional laws with noise added, by quadrature.
#pragma once

#include <leaklab/handles.hpp>

#include <map>

namespace leaklab::host {

// Whether a mechanism is additive, and has no noise on any column.
inline bool adds_nothing(const std::vector<Noise>& noise) {
  const auto silent = [](const Noise& law) { return law.family == Noise::Family::none; };
  return !noise.empty() && std::ranges::all_of(noise, silent);
}

double entropy(const Noise& noise);

// Of N(0, variance) plus the noise.
double entropy_of_noisy_normal(double variance, const Noise& noise);

// Of a variable with these values and probabilities, plus the noise.
double entropy_of_noisy_atoms(const std::map<double, double>& atoms, const Noise& noise);

}  // namespace leaklab::host
