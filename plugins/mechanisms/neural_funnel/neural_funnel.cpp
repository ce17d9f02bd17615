// The learned privacy funnel of Wu, Tang, Dang and Chen (their Algorithm 2): Y = f(X) + noise, with
// f trained for the most I(X;Y), or I(target;Y), such that I(S;Y) <= max_leakage. Each output of f
// has variance at most 1. One critic estimates utility, another leakage, and a decoder reads Y
// back.
//
// The paper only watches the budget. Here a multiplier steers training to it, audits on held-out
// rows correct the aim, and the code is scaled until an audit only just passes, with a margin. Of
// the encoders audited on the way, the most useful one is kept.
//
// Training finds a local optimum. With few rows, or many outputs and little noise, the audit cannot
// tell a small leakage from none, and utility is given up. For a continuous secret the audit is
// itself a lower bound; only `bracket` can confirm the budget.
#include <leaklab/plugin.hpp>

#include <cmath>
#include <optional>

#include "fit.hpp"
#include "neural/device.hpp"

namespace {

using namespace leaklab;

// Weights that are each finite can still overflow together.
template <class Numbers>
void require_finite(const Numbers& numbers) {
  if (std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) return;
  throw BadInput(
      "the networks of neural_funnel overflow: the fit is damaged, or is for other data");
}

class NeuralFunnel {
 public:
  static constexpr auto name = "neural_funnel";
  static constexpr auto summary = "A learned encoder plus noise, aiming at a leakage budget";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters.add("max_leakage", settings_.max_leakage, "The budget for I(S;Y)")
        .required()
        .positive()
        .information();
    parameters.add("keep", keep_, "What to preserve: the data, or what predicts the target")
        .one_of({"data", "target"});
    parameters.add("decode", settings_.decode, "Publish the reconstruction of X, not the code");
    parameters.add("noise", family_, "Law of the noise").one_of({"gaussian", "laplace"});
    parameters
        .add("sigma", settings_.sigma,
             "Standard deviation of the noise; unless set, 0.1 for one output and 0.25 for more")
        .at_least(funnel::kLeastSigma)
        .at_most(funnel::kMostSigma);
    parameters.add("mean", mean_, "Mean of the noise").at_least(-1e6).at_most(1e6);
    parameters
        .add("outputs", settings_.outputs,
             "Columns of the code; 0 takes one for each dimension that is kept, up to 3")
        .at_most(64);
    parameters
        .add("margin", settings_.margin,
             "Standard errors by which the audited leakage must stay under the budget")
        .at_least(0)
        .at_most(10);
    declare_training(parameters);
  }

  void start(Context& /*context*/) {
    settings_.keep_target = keep_ == "target";
    settings_.noise.laplace = family_ == "laplace";
    settings_.engine = device_.engine();
  }

  bool offers(std::string_view ability) const {
    return ability != LEAKLAB_ABILITY_DECODE || settings_.decode;
  }

  void fit(FrameView secret, FrameView data, FrameView target, Context& context) {
    fit_ = funnel::learn(settings_, secret, data, target, context);
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    const neural::Features code = encode(data);
    const funnel::CodeNoise& noise = fitted().noise;
    for (std::size_t k = 0; k < code.width; ++k) {
      const auto values = release.add("y" + std::to_string(k + 1), data.rows());
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = code.values[row * code.width + k] + mean_ + noise.draw(context.random());
      }
    }
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& /*context*/) const {
    check_code(release);
    const neural::Features code = encode(data);
    const funnel::CodeNoise& noise = fitted().noise;
    const double per_unit = 1 / noise.unit();
    const bool laplace = noise.laplace;
    std::fill(out.begin(), out.end(), static_cast<double>(code.width) * noise.log_peak());
    std::vector<double> centres(data.rows());
    for (std::size_t k = 0; k < code.width; ++k) {
      for (std::size_t j = 0; j < centres.size(); ++j) centres[j] = code.values[j * code.width + k];
      for (std::size_t i = 0; i < release.rows(); ++i) {
        const double point = release[k][i] - mean_;
        const auto line = out.subspan(i * centres.size(), centres.size());
        for (std::size_t j = 0; j < line.size(); ++j) {
          const double gap = (point - centres[j]) * per_unit;
          line[j] -= laplace ? std::abs(gap) : gap * gap;
        }
      }
    }
  }

  void decode(FrameView code, const FrameBuilder& published, Context& /*context*/) const {
    check_code(code);
    const funnel::Fit& fit = fitted();
    neural::Features inputs = funnel::numeric_features(code.rows(), code.columns());
    for (std::size_t k = 0; k < inputs.width; ++k) {
      const double spread = std::hypot(fit.encoder.gain[k], fit.noise.sigma);
      for (std::size_t row = 0; row < code.rows(); ++row) {
        inputs.values[row * inputs.width + k] = static_cast<float>((code[k][row] - mean_) / spread);
      }
    }
    std::vector<std::span<double>> columns;
    for (const funnel::DataColumn& column : fit.columns) {
      columns.push_back(column.type == ColumnType::categorical
                            ? published.add_categorical(column.name, code.rows(), column.levels)
                            : published.add(column.name, code.rows(), column.type));
      std::ranges::fill(columns.back(), column.constant);
    }
    fit.decoder.decode(inputs, fit.encoding, columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      require_finite(columns[i]);
      if (fit.columns[i].type != ColumnType::integer) continue;
      for (double& value : columns[i]) value = std::round(value) + 0.0;  // never -0
    }
  }

  std::string save(Context& /*context*/) const { return funnel::to_bytes(fitted()); }

  void load(std::string_view bytes, Context& /*context*/) {
    funnel::Fit fit = funnel::from_bytes(bytes);
    if (fit.noise.laplace != settings_.noise.laplace ||
        fit.noise.sigma != settings_.sigma.value_or(fit.noise.sigma)) {
      throw BadInput(R"(the fit was made with another "noise" or "sigma")");
    }
    if (settings_.decode && fit.decoder.weights.empty()) {
      throw BadInput("the fit has no decoder, since it was made without decode = true");
    }
    fit_ = std::move(fit);
  }

 private:
  void declare_training(Parameters& parameters) {
    parameters.add("layers", settings_.layers, "Hidden layers of each network")
        .at_least(1)
        .at_most(funnel::kMostLayers);
    parameters.add("width", settings_.width, "ReLU units in each hidden layer")
        .at_least(1)
        .at_most(funnel::kMostWidth);
    parameters
        .add("rate", settings_.rate,
             "Adam's rate for the encoder's network; all else learns 3 times as fast")
        .positive()
        .at_most(1);
    parameters
        .add("weight_decay", settings_.weight_decay,
             "Pull of the encoder towards a linear map, against overfitting and folding")
        .at_least(0);
    parameters.add("batch", settings_.batch, "Rows in each training step").at_least(16);
    parameters
        .add("epochs", settings_.epochs,
             "Passes over the training rows; 0 takes as many as make 3,000 steps")
        .at_most(1e6);
    device_.declare(parameters);
  }

  const funnel::Fit& fitted() const {
    if (!fit_) throw std::logic_error("neural_funnel must be fitted or loaded before it is used");
    return *fit_;
  }

  neural::Features encode(FrameView data) const {
    const funnel::Fit& fit = fitted();
    bool same = data.columns() == fit.columns.size();
    for (std::size_t i = 0; same && i < data.columns(); ++i) {
      same = data[i].name() == fit.columns[i].name &&
             data[i].categorical() == (fit.columns[i].type == ColumnType::categorical);
    }
    if (!same) throw BadInput("the data must have the columns and types that the fit had");
    neural::Features code = fit.encoder.encode(fit.inputs.apply(data));
    require_finite(code.values);
    return code;
  }

  void check_code(FrameView code) const {
    if (code.columns() != fitted().encoder.shape.outputs) {
      throw BadInput("the release must have one column for each of the encoder's outputs");
    }
  }

  funnel::Settings settings_;
  std::string keep_ = "data";
  std::string family_ = "gaussian";
  double mean_ = 0;
  neural::DeviceChoice device_;
  std::optional<funnel::Fit> fit_;
};

}  // namespace

LEAKLAB_MECHANISM(NeuralFunnel)
