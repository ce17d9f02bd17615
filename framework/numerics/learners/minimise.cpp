#include "learners/minimise.hpp"

#include <deque>
#include <numeric>

namespace leaklab::learners {
namespace {

struct Step {
  Vector move;
  Vector turn;  // the change of the gradient
};

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector plus(Vector base, double factor, const Vector& other) {
  for (std::size_t i = 0; i < base.size(); ++i) base[i] += factor * other[i];
  return base;
}

// The inverse of the Hessian that the past steps imply, times the gradient.
Vector uphill(Vector direction, const std::deque<Step>& past, const Vector& curvature) {
  Vector parts(past.size());
  for (std::size_t i = past.size(); i-- > 0;) {
    parts[i] = dot(past[i].move, direction) / dot(past[i].move, past[i].turn);
    direction = plus(std::move(direction), -parts[i], past[i].turn);
  }
  double scale = 1;
  if (!past.empty()) {
    const Vector& turn = past.back().turn;
    double norm = 0;
    for (std::size_t i = 0; i < turn.size(); ++i) norm += turn[i] * turn[i] / curvature[i];
    scale = dot(past.back().move, turn) / norm;
  }
  for (std::size_t i = 0; i < direction.size(); ++i) direction[i] *= scale / curvature[i];
  for (std::size_t i = 0; i < past.size(); ++i) {
    const double part = dot(past[i].turn, direction) / dot(past[i].move, past[i].turn);
    direction = plus(std::move(direction), parts[i] - part, past[i].move);
  }
  return direction;
}

}  // namespace

Vector minimise(const Objective& objective, Vector start, const Vector& curvature, double tolerance,
                int most_steps) {
  constexpr std::size_t memory = 10;
  constexpr int most_halvings = 40;
  Vector point = std::move(start);
  Vector gradient(point.size());
  double value = objective(point, gradient);
  std::deque<Step> past;
  for (int step = 0; step < most_steps; ++step) {
    const Vector direction = uphill(gradient, past, curvature);
    const double slope = dot(direction, gradient);
    Vector next;
    Vector next_gradient(point.size());
    double gain = 0;
    double length = 1;
    for (int halvings = 0;; ++halvings, length /= 2) {
      if (halvings == most_halvings) return point;
      next = plus(point, -length, direction);
      gain = value - objective(next, next_gradient);
      if (gain >= 1e-4 * length * slope) break;
    }
    Step made{plus(next, -1, point), plus(next_gradient, -1, gradient)};
    if (dot(made.move, made.turn) > 0) past.push_back(std::move(made));
    if (past.size() > memory) past.pop_front();
    point = std::move(next);
    gradient = std::move(next_gradient);
    value -= gain;
    if (gain < tolerance) break;
  }
  return point;
}

}  // namespace leaklab::learners
