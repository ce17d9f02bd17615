// S is standard normal and X is its sign, so I(S;X) = ln 2. Under Gaussian noise of variance 0.2
// the leakage is 0.658734 nats, the value on which Wu, Tang, Dang and Chen calibrate MINE.
#include <leaklab/plugin.hpp>
#include <numbers>

namespace {

using namespace leaklab;

class Sign {
 public:
  static constexpr auto name = "sign";
  static constexpr auto summary = "A standard normal secret, and its sign as the data";

  static void draw(std::size_t rows, const SampleBuilder& sample, Context& context) {
    const auto secret = sample.secret.add("s", rows);
    for (double& value : secret) value = context.random().normal();
    add_signs(secret, sample.data);
  }

  static void draw_given(FrameView secret, const FrameBuilder& data, Context& /*context*/) {
    if (secret.columns() != 1) throw BadInput("the secret must have one column");
    add_signs(secret[0].values(), data);
  }

  static double information() { return std::numbers::ln2; }

  // The sign of S is all that S says about X.
  static Atoms atoms() {
    Atoms law{{}, {}, {0.5, 0.5}};
    law.secret.add("s", {-1, 1});
    add_signs(law.secret[0].values(), law.data.builder());
    return law;
  }

 private:
  static void add_signs(std::span<const double> secret, const FrameBuilder& data) {
    const auto signs = data.add("x", secret.size(), ColumnType::integer);
    for (std::size_t row = 0; row < secret.size(); ++row) signs[row] = secret[row] < 0 ? -1 : 1;
  }
};

}  // namespace

LEAKLAB_SOURCE(Sign)
