// A mechanism that remembers the rows of its fit, and releases whether it has seen each row.
#include <leaklab/plugin.hpp>

#include <fstream>
#include <set>

namespace {

using namespace leaklab;

class Learner {
 public:
  static constexpr auto name = "learner";
  static constexpr auto summary = "Tells which rows its fit saw";

  void declare(Parameters& parameters) {
    parameters.add("log", log_, "A file that gets a line for each fit");
  }

  void fit(FrameView /*secret*/, FrameView data, FrameView /*target*/, Context& context) {
    if (log_) std::ofstream(*log_, std::ios::app) << "fit\n";
    seen_.insert(data[0].values().begin(), data[0].values().end());
    context.curve({"loss", "epoch", "loss", {1, 2}, {0.5, 0.25}});
  }

  // A row that was seen moves by 1000.
  void apply(FrameView data, const FrameBuilder& release, Context& /*context*/) const {
    map_numeric(data, release, [&](double x) { return seen_.contains(x) ? x + 1000 : x; });
  }

 private:
  std::optional<std::string> log_;
  std::set<double> seen_;
};

}  // namespace

LEAKLAB_MECHANISM(Learner)
