// Accuses people of being in the release, and gives the share of members who are caught beyond
// those whom chance would catch: (hit - control) / (1 - control). The attacks hold one release and
// not its mechanism, so one with shadow models (Yao et al. 2025) may do better.
#include <leaklab/plugin.hpp>

#include "risk/in_cell.hpp"
#include "risk/membership.hpp"

namespace {

using namespace leaklab;

class Membership {
 public:
  static constexpr auto name = "membership";
  static constexpr auto summary = "How well attackers tell whose rows were released";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) { risk::declare_confidence(parameters, options_); }

  void measure(const Cell& cell, Context& context) const {
    const risk::Lineup lineup = risk::lineup_of(cell, context);
    const risk::Membership attacks(lineup, context);
    const risk::Finding found = attacks.finding(options_.confidence);
    risk::report(found, context);
    context.curve(attacks.trade_off_of(found));
    const risk::Copies copies = attacks.copies();
    context.metric({"exact_copies", copies.exact});
    context.metric({"baseline_exact_copies", copies.exact_by_chance});
    context.metric({"near_copies", copies.near});
    context.metric({"baseline_near_copies", copies.near_by_chance});
  }

 private:
  risk::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Membership)
