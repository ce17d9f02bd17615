// Looks up two sets of a person's columns in the release, and gives the share of members for whom
// both lead to one row, beyond the control's: (hit - control) / (1 - control), after Giomi et al.
// 2023. A part that many people share leads nowhere, so coarse columns read low.
#include <leaklab/plugin.hpp>

#include "risk/in_cell.hpp"

namespace {

using namespace leaklab;

class Linkability {
 public:
  static constexpr auto name = "linkability";
  static constexpr auto summary = "How often the release joins two parts of a person's row";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    risk::declare_confidence(parameters, options_);
    risk::declare_roles(parameters, options_);
  }

  void measure(const Cell& cell, Context& context) const {
    risk::report(risk::linkability(risk::lineup_of(cell, context), options_, context), context);
  }

 private:
  risk::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Linkability)
