#include "autoregressive.hpp"

#include <algorithm>

namespace leaklab::information {
namespace {

constexpr float kLargestLogScale = 4;

// 1 for each weight that may be used, as in Germain et al. (2015): a unit of rank r sees only the
// columns up to r, and a column's outputs only the units below its own rank.
std::vector<float> mask_of(const neural::Shape& shape, bool reversed) {
  const std::size_t columns = shape.inputs;
  const auto rank = [&](std::size_t layer, std::size_t unit) {
    if (layer > 0 && layer < shape.layers()) return unit * (columns - 1) / shape.width;
    return reversed ? columns - 1 - unit % columns : unit % columns;
  };
  std::vector<float> mask;
  for (std::size_t layer = 0; layer < shape.layers(); ++layer) {
    const std::size_t gap = layer + 1 == shape.layers() ? 1 : 0;
    for (std::size_t out = 0; out < shape.outputs_of(layer); ++out) {
      for (std::size_t in = 0; in < shape.inputs_of(layer); ++in) {
        mask.push_back(rank(layer, in) + gap <= rank(layer + 1, out) ? 1 : 0);
      }
    }
    mask.resize(shape.offset_of(layer + 1), 1);
  }
  return mask;
}

}  // namespace

Autoregressive::Autoregressive(std::size_t columns, const FlowShape& shape, Random& random)
    : input_slopes_(columns, kFlowBatch) {
  const neural::Shape layout{columns, 2, shape.width, 2 * columns};
  while (columns > 1 && layers_.size() < shape.layers) {
    std::vector<float> mask = mask_of(layout, layers_.size() % 2 == 1);
    std::vector<float> start = neural::initial_weights(layout, 0, random);
    std::ranges::transform(start, mask, start.begin(), std::multiplies<>());
    layers_.push_back({make_network(layout, shape.engine, kFlowBatch), std::move(mask),
                       neural::Weights(start, {.weight_decay = 0.02}), start});
  }
}

void Autoregressive::forward(Matrix& lines, std::span<double> stretches, Version version) {
  const std::size_t columns = lines.rows();
  const std::size_t rows = lines.columns();
  for (Layer& layer : layers_) {
    for (std::size_t k = 0; k < columns; ++k) {
      std::ranges::transform(lines[k], layer.network->inputs()[k],
                             [](double value) { return static_cast<float>(value); });
    }
    std::span<const float> weights = layer.kept;
    if (version == Version::training) weights = layer.weights.values();
    if (version == Version::averaged) weights = layer.weights.average();
    const neural::Block outputs = layer.network->forward(weights, rows);
    layer.scales = Matrix(columns, rows);
    for (std::size_t k = 0; k < columns; ++k) {
      for (std::size_t row = 0; row < rows; ++row) {
        const float log_scale =
            std::clamp(outputs(columns + k, row), -kLargestLogScale, kLargestLogScale);
        layer.scales[k][row] = std::exp(log_scale);
        lines[k][row] = (lines[k][row] + outputs(k, row)) * layer.scales[k][row];
        stretches[row] += log_scale;
      }
    }
    layer.mapped = lines;
  }
}

void Autoregressive::descend(Matrix slopes, double rate) {
  const std::size_t columns = slopes.rows();
  const std::size_t rows = slopes.columns();
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    const neural::Block back = layer->network->output_gradient();
    for (std::size_t k = 0; k < columns; ++k) {
      for (std::size_t row = 0; row < rows; ++row) {
        back(columns + k, row) =
            static_cast<float>(slopes[k][row] * layer->mapped[k][row] - 1 / real(rows));
        slopes[k][row] *= layer->scales[k][row];
        back(k, row) = static_cast<float>(slopes[k][row]);
      }
    }
    const std::span<float> gradient = layer->weights.gradient();
    layer->network->backward(gradient, input_slopes_.block());
    std::ranges::transform(gradient, layer->mask, gradient.begin(), std::multiplies<>());
    layer->weights.descend(rate);
    for (std::size_t k = 0; k < columns; ++k) {
      for (std::size_t row = 0; row < rows; ++row) slopes[k][row] += input_slopes_[k][row];
    }
  }
}

void Autoregressive::keep() {
  for (Layer& layer : layers_) std::ranges::copy(layer.weights.average(), layer.kept.begin());
}

}  // namespace leaklab::information
