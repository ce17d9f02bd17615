// One side of a separable critic, with its backward pass written out.
//
// The inputs x = [z, curved] feed two SiLU layers, which give a vector m, gates g and a scalar s.
// The embedding is u = W₀z + m + Σ gⱼWⱼz, and the offset is s - ½ Σ cᵢuᵢ². The critic is u·v plus
// both offsets, so W₀ and c alone give the log ratio of a Gaussian law.
#pragma once

#include <cstddef>
#include <leaklab/random.hpp>
#include <span>
#include <vector>

#include "algebra.hpp"
#include "panel.hpp"

namespace leaklab::automatic {

struct Shape {
  std::size_t linear = 0;   // the size of z
  std::size_t inputs = 0;   // the size of x
  std::size_t outputs = 0;  // the size of u
  std::size_t batch = 0;    // a multiple of kLaneBlock
};

class Encoder {
 public:
  static constexpr std::size_t kHidden = 32;
  static constexpr std::size_t kGates = 4;

  explicit Encoder(const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t weight_count() const { return padded(end_); }

  // Weights that give the Gaussian critic of these canonical directions, plus random ones scaled
  // by `disorder`.
  std::vector<float> start(const Matrix& directions, std::span<const double> correlations,
                           double disorder, Random& random) const;

  // To be filled before `forward`.
  Panel& input() { return input_; }

  // Returns the lines of u, then the offset, then a line of ones.
  const Panel& forward(const float* weights);

  // From the gradient with respect to the lines of the last `forward`, which it uses up.
  void backward(const float* weights, Panel& upstream, float* gradient);

  // Adds the gradient of `strength` times the length of each input's nonlinear weights, which
  // switches off the inputs that do not help.
  void add_group_lasso(const float* weights, float strength, float* gradient) const;

 private:
  // Where a layer's weights and biases lie in the flat list.
  struct Layer {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t weights = 0;
    std::size_t biases = 0;
  };

  Layer reserve(std::size_t rows, std::size_t columns);
  void apply(const Layer& layer, const float* weights, const Panel& in, Panel& out) const;
  void learn(const Layer& layer, const Panel& in, const Panel& upstream, float* gradient) const;
  void pass_back(const Layer& layer, const float* weights, const Panel& upstream,
                 const Panel& slopes, Panel& downstream) const;
  void split_gradient(const float* weights, Panel& upstream, float* gradient);

  Shape shape_;
  std::size_t end_ = 0;
  Layer first_, second_, head_, maps_, curvature_;
  Panel input_, first_out_, first_slopes_, second_out_, second_slopes_, head_out_, mapped_, output_;
  Panel head_back_, mapped_back_, second_back_, first_back_;
};

}  // namespace leaklab::automatic
