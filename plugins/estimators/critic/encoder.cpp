#include "encoder.hpp"

#include <algorithm>
#include <cmath>

#include "neural/weights.hpp"

namespace leaklab::information {

Encoder::Encoder(const Shape& shape)
    : shape_(shape),
      body_shape_{shape.inputs, 2, kHidden, shape.outputs + kGates + 1},
      maps_shape_{shape.linear, 0, 0, shape.outputs * (kGates + 1)},
      maps_at_(body_shape_.weight_count()),
      curvature_at_(maps_at_ + maps_shape_.weight_count()),
      body_(make_fused_network(body_shape_, neural::Activation::silu)),
      maps_(make_fused_network(maps_shape_)),
      output_(shape.outputs + 2, shape.batch) {
  std::fill_n(output_[shape.outputs + 1], shape.batch, 1.0F);
}

std::vector<float> Encoder::start(const Matrix& directions, std::span<const double> correlations,
                                  double disorder, Random& random) const {
  std::vector<float> weights;
  for (const neural::Shape& part : {body_shape_, maps_shape_}) {
    for (const float weight : initial_weights(part, 0.1, random, neural::Start::lecun_normal)) {
      const double scale = weights.size() < body_shape_.offset_of(1) ? 0.5 : 1;
      weights.push_back(static_cast<float>(disorder * scale * weight));
    }
  }
  weights.resize(weight_count(), 0.5F);
  for (std::size_t k = 0; k < correlations.size(); ++k) {
    const double rho = correlations[k];
    weights[curvature_at_ + k] = static_cast<float>(rho);
    for (std::size_t i = 0; i < shape_.linear; ++i) {
      weights[maps_at_ + k * shape_.linear + i] =
          static_cast<float>(directions[k][i] * std::sqrt(rho / (1 - rho * rho)));
    }
  }
  return weights;
}

const Panel& Encoder::forward(const float* weights) {
  const std::size_t batch = shape_.batch;
  const std::size_t outputs = shape_.outputs;
  for (std::size_t k = 0; k < shape_.linear; ++k)
    std::copy_n(input()[k], batch, maps_->inputs()[k]);
  head_ = body_->forward({weights, maps_at_}, batch);
  mapped_ = maps_->forward({weights + maps_at_, weights + curvature_at_}, batch);

  float* offset = output_[outputs];
  std::copy_n(head_[outputs + kGates], batch, offset);
  for (std::size_t k = 0; k < outputs; ++k) {
    float* line = output_[k];
    std::transform(mapped_[k], mapped_[k] + batch, head_[k], line, std::plus<>());
    for (std::size_t gate = 0; gate < kGates; ++gate) {
      kernels().add_product(1, head_[outputs + gate], mapped_[(gate + 1) * outputs + k], batch,
                            line);
    }
    kernels().add_product(-weights[curvature_at_ + k] / 2, line, line, batch, offset);
  }
  return output_;
}

void Encoder::backward(const float* weights, Panel& upstream, float* gradient) {
  const std::size_t batch = shape_.batch;
  const std::size_t outputs = shape_.outputs;
  const float* offset_back = upstream[outputs];
  float* scratch = upstream[outputs + 1];
  const neural::Block head_back = body_->output_gradient();
  const neural::Block mapped_back = maps_->output_gradient();
  std::fill(head_back[outputs], head_back[outputs + kGates], 0.0F);
  std::copy_n(offset_back, batch, head_back[outputs + kGates]);
  for (std::size_t k = 0; k < outputs; ++k) {
    float slope = 0;
    kernels().product(output_[k], output_[k], batch, scratch);
    kernels().add_weight_gradient({nullptr, nullptr, 1, 1, batch, batch}, scratch, offset_back,
                                  &slope);
    gradient[curvature_at_ + k] -= slope / 2;

    float* line_back = upstream[k];
    kernels().add_product(-weights[curvature_at_ + k], output_[k], offset_back, batch, line_back);
    std::copy_n(line_back, batch, head_back[k]);
    std::copy_n(line_back, batch, mapped_back[k]);
    for (std::size_t gate = 0; gate < kGates; ++gate) {
      const std::size_t map = (gate + 1) * outputs + k;
      kernels().add_product(1, line_back, mapped_[map], batch, head_back[outputs + gate]);
      kernels().product(line_back, head_[outputs + gate], batch, mapped_back[map]);
    }
  }
  body_->backward({gradient, maps_at_}, {});
  maps_->backward({gradient + maps_at_, gradient + curvature_at_}, {});
}

void Encoder::add_group_lasso(const float* weights, float strength, float* gradient) const {
  std::vector<float> scales;
  const auto shrink = [&](std::size_t begin, std::size_t rows, std::size_t columns) {
    scales.assign(columns, 1e-8F);
    const std::size_t end = begin + rows * columns;
    for (std::size_t row = begin; row < end; row += columns) {
      for (std::size_t i = 0; i < columns; ++i) {
        scales[i] += weights[row + i] * weights[row + i];
      }
    }
    for (float& scale : scales) scale = strength / std::sqrt(scale);
    for (std::size_t row = begin; row < end; row += columns) {
      for (std::size_t i = 0; i < columns; ++i) {
        gradient[row + i] += scales[i] * weights[row + i];
      }
    }
  };
  shrink(0, kHidden, shape_.inputs);
  shrink(maps_at_ + shape_.outputs * shape_.linear, shape_.outputs * kGates, shape_.linear);
}

}  // namespace leaklab::information
