// A table that takes "secret_bins" but gives no exact secret, as `table` of the first release does.
#include <leaklab/plugin.hpp>

namespace {

using namespace leaklab;

class Binning {
 public:
  static constexpr auto name = "binning";
  static constexpr auto summary = "Row numbers, with their remainder as the secret";

  void declare(Parameters& parameters) {
    parameters.add("secret_bins", bins_, "The number of remainders").at_least(2);
  }

  static std::size_t population() { return 200; }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& /*context*/) const {
    const auto secret = sample.secret.add("pay", rows, ColumnType::integer);
    const auto data = sample.data.add("x", rows);
    for (std::size_t row = 0; row < rows; ++row) {
      secret[row] = static_cast<double>(row % bins_);
      data[row] = static_cast<double>(row);
    }
  }

 private:
  std::size_t bins_ = 2;
};

}  // namespace

LEAKLAB_SOURCE(Binning)
