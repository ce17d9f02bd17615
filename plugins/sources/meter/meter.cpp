// Made-up readings of smart meters, one each quarter of an hour. The secret is whether anyone is at
// home: a Markov chain that keeps its state for `stay` readings on average. A reading is the home's
// standby load and a fridge that switches in cycles; when someone is in, lights and now and then an
// appliance add to it.
//
// It shows how a secret that lasts leaks through noise. It is no model of real consumption: there
// is no time of day, no weather and no week.
#include <leaklab/plugin.hpp>

#include <cmath>

namespace {

using namespace leaklab;

// In watts.
constexpr double least_standby = 60;
constexpr double most_standby = 140;
constexpr double fridge = 90;
constexpr double lights = 250;
constexpr double usual_appliance = 1000;

constexpr double appliance_chance = 0.2;
constexpr std::size_t fridge_cycle = 3;  // it runs for one reading in so many

class Meter {
 public:
  static constexpr auto name = "meter";
  static constexpr auto summary =
      "Made-up smart-meter readings, which show when someone is at home";

  void declare(Parameters& parameters) {
    parameters.add("homes", homes_, "How many homes, each a series").at_least(2).at_most(10'000);
    parameters.add("readings", readings_, "Of each home; 96 make a day")
        .at_least(2)
        .at_most(10'000);
    parameters.add("stay", stay_, "The mean number of readings between a coming and a going")
        .at_least(1);
    parameters.add("window", window_, "So many readings count as one release; 1 judges each")
        .at_least(1);
    parameters.add("seed", seed_, "Chooses the homes, which are the same in all repeats");
  }

  std::size_t population() const { return homes_ * readings_; }

  Dependence dependence() const {
    Dependence stated{.serial = true};
    const auto homes = stated.groups.builder().add("home", population(), ColumnType::integer);
    for (std::size_t home = 0; home < homes_; ++home) {
      std::ranges::fill(homes.subspan(home * readings_, readings_), static_cast<double>(home));
    }
    return stated;
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& /*context*/) const {
    if (rows > population()) {
      throw BadInput("the meters have only " + std::to_string(population()) + " readings");
    }
    const auto occupied = sample.secret.add_categorical("occupied", rows, {"no", "yes"});
    const auto watts = sample.data.add("watts", rows);
    Random random(seed_);
    for (std::size_t first = 0; first < rows; first += readings_) {
      const double standby = random.uniform(least_standby, most_standby);
      const std::size_t phase = random.below(fridge_cycle);
      bool someone = random.below(2) == 1;
      for (std::size_t row = first; row < std::min(rows, first + readings_); ++row) {
        double load = standby + (row % fridge_cycle == phase ? fridge : 0);
        if (someone) {
          load += lights * random.uniform(0.5, 1.5);
          if (random.uniform() < appliance_chance) load += usual_appliance * random.exponential();
        }
        occupied[row] = someone ? 1 : 0;
        watts[row] = std::round(load);
        if (random.uniform() < 1 / stay_) someone = !someone;
      }
    }
  }

 private:
  std::size_t homes_ = 20;
  std::size_t readings_ = 672;
  double stay_ = 32;
  std::size_t window_ = 1;  // the host reads it
  std::uint64_t seed_ = 1;
};

}  // namespace

LEAKLAB_SOURCE(Meter)
