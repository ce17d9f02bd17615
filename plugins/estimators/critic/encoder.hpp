// One side of a separable critic, with its backward pass written out.
//
// The inputs x = [z, curved] feed two SiLU layers, which give a vector m, gates g and a scalar s.
// The embedding is u = W₀z + m + Σ gⱼWⱼz, and the offset is s - ½ Σ cᵢuᵢ². The critic is u·v plus
// both offsets, so W₀ and c alone give the log ratio of a Gaussian law.
#pragma once

#include <cstddef>
#include <leaklab/random.hpp>
#include <memory>
#include <span>
#include <vector>

#include "information/bounds.hpp"
#include "information/numerics.hpp"
#include "neural/network.hpp"

namespace leaklab::information {

struct Shape {
  std::size_t linear = 0;   // the size of z
  std::size_t inputs = 0;   // the size of x
  std::size_t outputs = 0;  // the size of u
  std::size_t batch = 0;    // a multiple of neural::kRowMultiple
};

class Encoder {
 public:
  static constexpr std::size_t kHidden = 32;
  static constexpr std::size_t kGates = 4;

  explicit Encoder(const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t weight_count() const { return curvature_at_ + shape_.outputs; }

  // Weights that give the Gaussian critic of these canonical directions, plus random ones scaled
  // by `disorder`.
  std::vector<float> start(const Matrix& directions, std::span<const double> correlations,
                           double disorder, Random& random) const;

  // To be filled before `forward`.
  neural::Block input() { return body_->inputs(); }

  // Returns the lines of u, then the offset, then a line of ones.
  const Panel& forward(const float* weights);

  // Adds to `gradient`, from that of the lines of the last `forward`, which it uses up.
  void backward(const float* weights, Panel& upstream, float* gradient);

  // Adds the gradient of `strength` times the length of each input's nonlinear weights, which
  // switches off the inputs that do not help.
  void add_group_lasso(const float* weights, float strength, float* gradient) const;

 private:
  Shape shape_;
  neural::Shape body_shape_;  // gives m, the gates, then s
  neural::Shape maps_shape_;  // gives W₀z, then each Wⱼz
  // The weights are those of the body, those of the maps, then c.
  std::size_t maps_at_;
  std::size_t curvature_at_;
  std::unique_ptr<neural::Network> body_, maps_;
  neural::Block head_, mapped_;
  Panel output_;
};

}  // namespace leaklab::information
