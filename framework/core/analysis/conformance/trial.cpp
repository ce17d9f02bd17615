#include "conformance/trial.hpp"

#include <leaklab/abilities.hpp>

#include <cmath>

#include "stages/checks.hpp"
#include "stages/fit.hpp"

namespace leaklab::conformance {
namespace {

class InputSource {
 public:
  explicit InputSource(const Input& input) : input_(input) {}

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    Frame secret;
    const bool numeric = input_.shape == Shape::number;
    const auto values = numeric ? secret.builder().add("s", rows)
                                : secret.builder().add_categorical("s", rows, {"no", "yes"});
    const auto target = sample.target.add_categorical("t", rows, {"low", "high"});
    for (double& value : values) value = fresh_secret(context.random());
    Frame data;
    draw_given(secret, data.builder(), context);
    for (std::size_t row = 0; row < rows; ++row) target[row] = data[0][row] > 0.5 ? 1 : 0;
    sample.secret.copy(secret);
    sample.data.copy(data);
  }

  void draw_given(FrameView secret, const FrameBuilder& data, Context& context) const {
    const std::size_t rows = secret.rows();
    const auto fill = [&](std::span<double> values) {
      if (input_.pattern == Pattern::constant) return;
      for (std::size_t row = 0; row < rows; ++row) {
        values[row] = datum(secret[0][row], context.random());
      }
    };
    // The last category never occurs.
    fill(input_.shape == Shape::category ? data.add_categorical("x", rows, {"a", "b", "c", "d"})
                                         : data.add("x", rows));
    if (input_.shape == Shape::two_numbers) fill(data.add("x2", rows));
  }

 private:
  double fresh_secret(Random& random) const {
    if (input_.pattern == Pattern::constant) return 0;
    return input_.shape == Shape::number ? random.normal() : static_cast<double>(random.below(2));
  }

  double datum(double secret, Random& random) const {
    if (input_.pattern == Pattern::independent) secret = fresh_secret(random);
    if (input_.shape == Shape::bit) return secret;
    if (input_.shape != Shape::category) return secret + (0.4 * random.normal());
    return random.uniform() < 0.8 ? secret : static_cast<double>(random.below(3));
  }

  Input input_;
};

// The mechanism of the cells that methods are tried on: Laplace noise, with all that it can state.
class InputMechanism {
 public:
  static void apply(FrameView data, const FrameBuilder& release, Context& context) {
    map_numeric(data, release, [&](double x) { return x + context.random().laplace(scale); });
  }

  static void log_density(FrameView data, FrameView release, std::span<double> out,
                          Context& /*context*/) {
    std::ranges::fill(out, 0);
    for (std::size_t k = 0; k < data.columns(); ++k) {
      for (std::size_t i = 0; i < out.size(); ++i) {
        const double gap = std::abs(release[k][i / data.rows()] - data[k][i % data.rows()]);
        if (!data[k].categorical()) {
          out[i] -= (gap / scale) + std::log(2 * scale);
        } else if (gap != 0) {
          out[i] = -HUGE_VAL;
        }
      }
    }
  }

  static Claim claim(Context& /*context*/) {
    return {.epsilon = 1 / scale, .neighbours = Claim::Neighbours::l1, .sensitivity = 1};
  }

 private:
  static constexpr double scale = 0.4;
};

// The host's own checks, whose complaints are about the plugin.
template <class Check>
void blaming(const Check& check) {
  try {
    check();
  } catch (const std::runtime_error& error) {
    throw Broken(error.what());
  }
}

std::vector<double> valid_numbers(FrameView frame, std::size_t rows, const std::string& what) {
  if (rows > 0 || frame.rows() > 0) blaming([&] { host::check_frame(frame, rows, what); });
  return numbers_of(frame);
}

void append(std::vector<double>& numbers, const std::vector<double>& more) {
  numbers.insert(numbers.end(), more.begin(), more.end());
}

}  // namespace

std::string shape_name(Shape shape) {
  constexpr std::array names{"one number", "two numbers", "a category", "a bit"};
  return names.at(static_cast<std::size_t>(shape));
}

std::vector<double> numbers_of(FrameView frame) {
  std::vector<double> numbers;
  for (const ColumnView column : frame) {
    numbers.insert(numbers.end(), column.values().begin(), column.values().end());
  }
  return numbers;
}

Context Trial::context(std::uint64_t seed, std::size_t threads) {
  return host_.context(recorder_, Random(seed), threads);
}

Object Trial::make(Context& context) const {
  const RawValue settings(settings_);
  leaklab_object object{};
  context.call(
      [&](const leaklab_context* raw) { return plugin_.create(raw, settings.get(), &object); });
  require(object.find != nullptr && object.destroy != nullptr, "its object lacks find or destroy");
  return Object::owning(object);
}

Sample Trial::sample(const Input& input) {
  constexpr std::uint64_t input_seed = 100;
  Context drawing = context(input_seed);
  return make_object<Source>(std::make_unique<InputSource>(input)).draw(input.rows, drawing);
}

Mechanism Trial::ready(const Sample& sample, Context& context) const {
  Mechanism mechanism{make(context)};
  host::train(mechanism, sample, context);
  return mechanism;
}

std::vector<double> Trial::source_outcome(std::size_t rows, Context& context) const {
  const Source source{make(context)};
  if (source.has(LEAKLAB_ABILITY_POPULATION)) rows = source.population(context);
  const Sample drawn = source.draw(rows, context);
  std::vector<double> numbers = valid_numbers(drawn.secret, rows, "the secret");
  append(numbers, valid_numbers(drawn.data, rows, "the data"));
  if (drawn.target.columns() > 0) append(numbers, valid_numbers(drawn.target, rows, "the target"));
  if (source.has(LEAKLAB_ABILITY_DRAW_GIVEN)) {
    append(numbers, valid_numbers(source.draw_given(drawn.secret, context), rows, "X given S"));
  }
  if (source.has(LEAKLAB_ABILITY_INFORMATION)) {
    constexpr double rounding = 1e-9;
    require(source.information(context) >= -rounding, "its true information is negative or NaN");
  }
  return numbers;
}

std::vector<double> Trial::mechanism_outcome(const Sample& sample, Context& context) const {
  const Mechanism mechanism = ready(sample, context);
  const std::size_t rows = sample.data.rows();
  const Frame release = mechanism.apply(sample.data, context);
  std::vector<double> numbers = valid_numbers(release, rows, "the release");
  if (mechanism.has(LEAKLAB_ABILITY_DECODE)) {
    append(numbers, valid_numbers(mechanism.decode(release, context), rows, "the decoded release"));
  }
  return numbers;
}

std::vector<double> Trial::method_outcome(const Input& input, const Sample& sample,
                                          Context& context) {
  constexpr std::uint64_t noise_seed = 101;
  Context noising = this->context(noise_seed);
  const auto mechanism = make_object<Mechanism>(std::make_unique<InputMechanism>());
  const Frame release = input.pattern == Pattern::constant ? Frame(sample.data.view())
                                                           : mechanism.apply(sample.data, noising);
  const auto source = make_object<Source>(std::make_unique<InputSource>(input));
  const Cell cell{sample.secret, sample.data, release, sample.target, source, mechanism};
  const std::vector<double> released = numbers_of(release);

  std::vector<double> numbers;
  recorder_.metrics.clear();
  recorder_.curves.clear();
  if (plugin_.kind == Kind::measure) {
    Measure{make(context)}.measure(cell, context);
    require(!recorder_.metrics.empty() || !recorder_.curves.empty(), "it reports nothing");
  } else {
    const Estimator estimator{make(context)};
    const Estimate found = input.in_cell ? estimator.estimate(cell, Quantity::leakage, context)
                                         : estimator.estimate(cell.secret, release, context);
    blaming([&] { host::checked_estimate(found); });
    numbers = {found.value, found.low, found.high};
  }
  require(numbers_of(release) == released, "it wrote into the release, which it only borrows");
  for (const Metric& metric : recorder_.metrics) {
    require(!metric.name.empty(), "a metric has no name");
    require(!(metric.low > metric.high), "an interval ends before it starts");
    append(numbers, {metric.value, metric.low, metric.high});
  }
  for (const Curve& curve : recorder_.curves) append(numbers, curve.y);
  return numbers;
}

std::vector<double> Trial::outcome(const Input& input, std::uint64_t seed, std::size_t threads) {
  Context running = context(seed, threads);
  const Sample given = sample(input);
  const auto borrowed = [&] { return numbers_of(side_by_side(given.secret, given.data)); };
  const std::vector<double> before = borrowed();
  try {
    if (plugin_.kind == Kind::source) return source_outcome(input.rows, running);
    auto numbers = plugin_.kind == Kind::mechanism ? mechanism_outcome(given, running)
                                                   : method_outcome(input, given, running);
    require(borrowed() == before, "it wrote into its input, which it only borrows");
    return numbers;
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()) != "the plugin gave no reason",
            "it returned an error with no message");
    throw;
  }
}

const std::vector<Shape>& Trial::accepted() {
  if (!accepted_.empty()) return accepted_;
  std::string refusals;
  for (const Shape shape : {Shape::number, Shape::two_numbers, Shape::category, Shape::bit}) {
    try {
      outcome({shape});
      accepted_.push_back(shape);
    } catch (const Skipped& reason) {
      refusals += "; " + shape_name(shape) + ": " + reason.what();
    } catch (const BadInput& reason) {
      refusals += "; " + shape_name(shape) + ": " + reason.what();
    }
    if (plugin_.kind == Kind::source) break;  // it takes no input
  }
  require(!accepted_.empty(), "it refuses every input" + refusals);
  return accepted_;
}

}  // namespace leaklab::conformance
