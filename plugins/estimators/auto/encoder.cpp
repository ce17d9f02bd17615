#include "encoder.hpp"

#include <algorithm>
#include <cmath>

#include "kernels.hpp"
#include "numerics.hpp"

namespace leaklab::automatic {

Encoder::Layer Encoder::reserve(std::size_t rows, std::size_t columns) {
  const Layer layer{rows, columns, end_, end_ + rows * columns};
  end_ = layer.biases + rows;
  return layer;
}

// The head's lines are m, the gates, then s. The maps' lines are W₀z, then each Wⱼz.
Encoder::Encoder(const Shape& shape)
    : shape_(shape),
      first_(reserve(kHidden, shape.inputs)),
      second_(reserve(kHidden, kHidden)),
      head_(reserve(shape.outputs + kGates + 1, kHidden)),
      maps_(reserve(shape.outputs * (kGates + 1), shape.linear)),
      curvature_(reserve(shape.outputs, 0)),
      input_(shape.inputs, shape.batch),
      first_out_(kHidden, shape.batch),
      first_slopes_(first_out_),
      second_out_(first_out_),
      second_slopes_(first_out_),
      head_out_(head_.rows, shape.batch),
      mapped_(maps_.rows, shape.batch),
      output_(shape.outputs + 2, shape.batch),
      head_back_(head_out_),
      mapped_back_(mapped_),
      second_back_(first_out_),
      first_back_(first_out_) {
  std::fill_n(output_[shape.outputs + 1], shape.batch, 1.0F);
}

std::vector<float> Encoder::start(const Matrix& directions, std::span<const double> correlations,
                                  double disorder, Random& random) const {
  std::vector<float> weights(weight_count());
  const auto scatter = [&](const Layer& layer, double scale) {
    for (std::size_t at = layer.weights; at < layer.biases; ++at) {
      weights[at] =
          static_cast<float>(disorder * scale * random.normal() / std::sqrt(real(layer.columns)));
    }
  };
  scatter(first_, 0.5);
  scatter(second_, 1);
  scatter(head_, 0.1);
  scatter(maps_, 0.1);
  std::fill_n(&weights[curvature_.biases], shape_.outputs, 0.5F);
  for (std::size_t k = 0; k < correlations.size(); ++k) {
    const double rho = correlations[k];
    weights[curvature_.biases + k] = static_cast<float>(rho);
    for (std::size_t i = 0; i < shape_.linear; ++i) {
      weights[maps_.weights + k * shape_.linear + i] =
          static_cast<float>(directions[k][i] * std::sqrt(rho / (1 - rho * rho)));
    }
  }
  return weights;
}

void Encoder::apply(const Layer& layer, const float* weights, const Panel& in, Panel& out) const {
  kernels::multiply(kernels::row_major(weights + layer.weights, layer.rows, layer.columns), in[0],
                    weights + layer.biases, shape_.batch, out[0]);
}

const Panel& Encoder::forward(const float* weights) {
  const std::size_t batch = shape_.batch;
  const std::size_t outputs = shape_.outputs;
  apply(first_, weights, input_, first_out_);
  kernels::silu(first_out_[0], first_slopes_[0], kHidden * batch);
  apply(second_, weights, first_out_, second_out_);
  kernels::silu(second_out_[0], second_slopes_[0], kHidden * batch);
  apply(head_, weights, second_out_, head_out_);
  apply(maps_, weights, input_, mapped_);

  float* offset = output_[outputs];
  std::copy_n(head_out_[outputs + kGates], batch, offset);
  for (std::size_t k = 0; k < outputs; ++k) {
    float* line = output_[k];
    std::transform(mapped_[k], mapped_[k] + batch, head_out_[k], line, std::plus<>());
    for (std::size_t gate = 0; gate < kGates; ++gate) {
      kernels::add_product(1, head_out_[outputs + gate], mapped_[(gate + 1) * outputs + k], batch,
                           line);
    }
    kernels::add_product(-weights[curvature_.biases + k] / 2, line, line, batch, offset);
  }
  return output_;
}

void Encoder::learn(const Layer& layer, const Panel& in, const Panel& upstream,
                    float* gradient) const {
  const float* ones = output_[shape_.outputs + 1];
  kernels::dot_lines(upstream[0], layer.rows, in[0], layer.columns, shape_.batch,
                     gradient + layer.weights);
  kernels::dot_lines(upstream[0], layer.rows, ones, 1, shape_.batch, gradient + layer.biases);
}

void Encoder::pass_back(const Layer& layer, const float* weights, const Panel& upstream,
                        const Panel& slopes, Panel& downstream) const {
  const auto matrix = kernels::row_major(weights + layer.weights, layer.rows, layer.columns);
  kernels::multiply(matrix.transposed(), upstream[0], nullptr, shape_.batch, downstream[0]);
  kernels::product(downstream[0], slopes[0], kHidden * shape_.batch, downstream[0]);
}

// From the gradient of u and the offset to those of the head, the maps and c.
void Encoder::split_gradient(const float* weights, Panel& upstream, float* gradient) {
  const std::size_t batch = shape_.batch;
  const std::size_t outputs = shape_.outputs;
  const float* offset_back = upstream[outputs];
  float* scratch = upstream[outputs + 1];
  std::fill_n(head_back_[outputs], kGates * batch, 0.0F);
  std::copy_n(offset_back, batch, head_back_[outputs + kGates]);
  for (std::size_t k = 0; k < outputs; ++k) {
    float& curvature_back = gradient[curvature_.biases + k];
    kernels::product(output_[k], output_[k], batch, scratch);
    kernels::dot_lines(scratch, 1, offset_back, 1, batch, &curvature_back);
    curvature_back *= -0.5F;

    float* line_back = upstream[k];
    kernels::add_product(-weights[curvature_.biases + k], output_[k], offset_back, batch,
                         line_back);
    std::copy_n(line_back, batch, head_back_[k]);
    std::copy_n(line_back, batch, mapped_back_[k]);
    for (std::size_t gate = 0; gate < kGates; ++gate) {
      const std::size_t map = (gate + 1) * outputs + k;
      kernels::add_product(1, line_back, mapped_[map], batch, head_back_[outputs + gate]);
      kernels::product(line_back, head_out_[outputs + gate], batch, mapped_back_[map]);
    }
  }
}

void Encoder::backward(const float* weights, Panel& upstream, float* gradient) {
  split_gradient(weights, upstream, gradient);
  learn(maps_, input_, mapped_back_, gradient);
  learn(head_, second_out_, head_back_, gradient);
  pass_back(head_, weights, head_back_, second_slopes_, second_back_);
  learn(second_, first_out_, second_back_, gradient);
  pass_back(second_, weights, second_back_, first_slopes_, first_back_);
  learn(first_, input_, first_back_, gradient);
}

void Encoder::add_group_lasso(const float* weights, float strength, float* gradient) const {
  std::vector<float> scales;
  const auto shrink = [&](const Layer& layer, std::size_t first_row) {
    scales.assign(layer.columns, 1e-8F);
    const std::size_t begin = layer.weights + first_row * layer.columns;
    for (std::size_t row = begin; row < layer.biases; row += layer.columns) {
      for (std::size_t i = 0; i < layer.columns; ++i) {
        scales[i] += weights[row + i] * weights[row + i];
      }
    }
    for (float& scale : scales) scale = strength / std::sqrt(scale);
    for (std::size_t row = begin; row < layer.biases; row += layer.columns) {
      for (std::size_t i = 0; i < layer.columns; ++i) {
        gradient[row + i] += scales[i] * weights[row + i];
      }
    }
  };
  shrink(first_, 0);
  shrink(maps_, shape_.outputs);
}

}  // namespace leaklab::automatic
