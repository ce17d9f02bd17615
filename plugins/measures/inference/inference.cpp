// Finds the released row that is nearest in the known columns, and gives the share of members whose
// secret it tells, beyond the control's: (hit - control) / (1 - control), after Giomi et al. 2023.
// What the release tells of members and outsiders alike is no risk here; `attack` measures that.
#include <leaklab/plugin.hpp>

#include "risk/in_cell.hpp"

namespace {

using namespace leaklab;

class Inference {
 public:
  static constexpr auto name = "inference";
  static constexpr auto summary = "How often the nearest released row gives away a person's column";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    risk::declare_confidence(parameters, options_);
    risk::declare_roles(parameters, options_);
    parameters
        .add("tolerance", options_.tolerance,
             "How near a guess of a number must be, in standard deviations")
        .at_least(0);
  }

  void measure(const Cell& cell, Context& context) const {
    risk::report(risk::inference(risk::lineup_of(cell, context), options_, context), context);
  }

 private:
  risk::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Inference)
