// How much noise an (epsilon, delta) needs, and the reverse.
#pragma once

#include <cmath>

namespace leaklab::noise {

// Each gives the delta at `epsilon` of Gaussian noise `sigma`, for inputs `shift` apart.

// Real-valued noise; exact (Balle and Wang 2018).
double gaussian_delta(double epsilon, double sigma, double shift);

// Discrete noise in one column, with a whole shift; exact up to a sigma of 1000, and then a tight
// bound (Canonne, Kamath and Steinke 2020).
double discrete_gaussian_delta(double epsilon, double sigma, double shift);

// Discrete noise in several columns; a bound through concentrated privacy (the same paper).
double concentrated_delta(double epsilon, double sigma, double shift);

// The pure epsilon that implies (epsilon, delta).
inline double pure_epsilon(double epsilon, double delta) { return epsilon - std::log1p(-delta); }

// The least positive number that is `enough`, or a hair more.
template <class Enough>
double least_that_is(const Enough& enough) {
  double low = 1e-90;
  double high = 1e90;
  while (high > low * (1 + 1e-13)) {
    const double middle = std::sqrt(low * high);
    (enough(middle) ? high : low) = middle;
  }
  return high * (1 + 1e-12);
}

}  // namespace leaklab::noise
