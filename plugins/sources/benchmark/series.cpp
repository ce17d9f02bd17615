// Rows that depend on each other: stationary series in time order, and runs of rows from one
// person. The information is that between A and B in one row.
#include <cmath>

#include "maps.hpp"

namespace leaklab::benchmark {
namespace {

// A' = a_on_a A + b_on_a B + noise, and B' likewise. The two noises are standard normals.
struct Coupling {
  double a_on_a = 0;
  double b_on_a = 0;
  double a_on_b = 0;
  double b_on_b = 0;
  double noise_correlation = 0;
};

// The slowest series keeps 0.95 of itself in a step, and 0.95^1000 is below a double's precision.
constexpr int settling_steps = 1000;

double stationary_information(const Coupling& coupling) {
  const auto [p, q, r, s, rho] = coupling;
  double of_a = 0;
  double of_b = 0;
  double shared = 0;
  for (int step = 0; step < settling_steps; ++step) {
    const double next_a = p * p * of_a + 2 * p * q * shared + q * q * of_b + 1;
    const double next_b = r * r * of_a + 2 * r * s * shared + s * s * of_b + 1;
    shared = p * r * of_a + (p * s + q * r) * shared + q * s * of_b + rho;
    of_a = next_a;
    of_b = next_b;
  }
  return -std::log1p(-shared * shared / (of_a * of_b)) / 2;
}

Law coupled(const Coupling& coupling) {
  const Law noise = paired(1, 1, coupling.noise_correlation);
  const auto draw = [=, a = 0.0, b = 0.0, steps = settling_steps](Random& random) mutable {
    for (int step = 0; step < steps; ++step) {
      const Pair fresh = noise.draw(random);
      const double next_a = coupling.a_on_a * a + coupling.b_on_a * b + fresh.a[0];
      b = coupling.a_on_b * a + coupling.b_on_b * b + fresh.b[0];
      a = next_a;
    }
    steps = 1;
    return Pair{{a}, {b}};
  };
  return {.draw = draw, .information = stationary_information(coupling), .serial = true};
}

// A person's own levels of A and B, with the correlation `rho`, make up 80% of each variance. Only
// a table can name its groups, so the runs are declared as a series.
Law people(double rho) {
  constexpr std::size_t rows_each = 20;
  constexpr double personal = 0.8;
  const auto draw = [=, own = Pair{}, row = std::size_t{0}](Random& random) mutable {
    if (row++ % rows_each == 0) own = paired(1, 1, rho).draw(random);
    Pair pair = independent_normals(1, random);
    pair.a[0] = std::sqrt(personal) * own.a[0] + std::sqrt(1 - personal) * pair.a[0];
    pair.b[0] = std::sqrt(personal) * own.b[0] + std::sqrt(1 - personal) * pair.b[0];
    return pair;
  };
  return {.draw = draw, .information = paired(1, 1, personal * rho).information, .serial = true};
}

Law driven() { return coupled({.a_on_a = 0.8, .a_on_b = 0.5, .b_on_b = 0.5}); }

}  // namespace

std::vector<Task> series_tasks() {
  return {
      {"independent", [] { return coupled({.a_on_a = 0.95, .b_on_b = 0.95}); }},
      {"common", [] { return coupled({.a_on_a = 0.9, .b_on_b = 0.9, .noise_correlation = 0.6}); }},
      {"delayed", [] { return coupled({.a_on_b = 1}); }},
      {"driven", driven},
      {"skewed-driven",
       [] { return mapped(driven(), each([](double x) { return std::exp(x); })); }},
      {"mutual",
       [] { return coupled({.a_on_a = 0.6, .b_on_a = 0.2, .a_on_b = 0.5, .b_on_b = 0.6}); }},
      {"independent-people", [] { return people(0); }},
      {"people", [] { return people(0.9); }},
  };
}

}  // namespace leaklab::benchmark
