// Writes descriptions that fit one released row, and gives the share of members whom one of them
// fits alone, beyond the control's: (hit - control) / (1 - control), after Giomi et al. 2023.
// Numbers are described exactly or in fixed bands, so noise wider than a band hides them from it.
#include <leaklab/plugin.hpp>

#include "risk/in_cell.hpp"

namespace {

using namespace leaklab;

class SinglingOut {
 public:
  static constexpr auto name = "singling_out";
  static constexpr auto summary = "How often a released row describes one person and no other";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) { risk::declare_confidence(parameters, options_); }

  void measure(const Cell& cell, Context& context) const {
    risk::report(risk::singling_out(risk::lineup_of(cell, context), options_, context), context);
  }

 private:
  risk::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(SinglingOut)
