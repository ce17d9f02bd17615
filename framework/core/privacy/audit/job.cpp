#include <fmt/format.h>

#include <leaklab/group_privacy.hpp>

#include "audit/trial.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::audit {
namespace {

using host::need;

// A mechanism, prepared for a pair of inputs, and what it is held to there.
struct Trial {
  Frame pair;
  Mechanism mechanism;
  Claim claim;
};

void check(const AuditRequest& asked) {
  need(asked.samples.size() == (asked.mechanism ? 0 : 2),
       "name a mechanism, or give ‹samples› A B");
  need(asked.mechanism || (asked.settings.empty() && asked.overrides.empty() &&
                           asked.inputs.empty() && !asked.neighbours && !asked.sensitivity),
       "‹overrides›, ‹inputs›, ‹neighbours› and ‹sensitivity› need a mechanism");
  need(asked.inputs.empty() || asked.inputs.size() == 2,
       "‹inputs› takes two rows, such as 0,1 1,0");
  need(asked.neighbours <= Claim::Neighbours::max, "‹neighbours› must be any, l1, l2 or max");
  need(asked.claim.value_or(0) >= 0, "‹claim› must be at least 0");
  need(asked.delta.value_or(0) >= 0 && asked.delta.value_or(0) < 1,
       "‹delta› must be from 0 to below 1");
  need(asked.sensitivity.value_or(1) > 0, "‹sensitivity› must be above 0");
  need(asked.confidence >= 0.5 && asked.confidence < 1, "‹confidence› must be from 0.5 to below 1");
  need(asked.draws >= 100 && asked.draws <= 20'000'000, "‹draws› must be from 100 to 20000000");
}

class Auditor {
 public:
  Auditor(const AuditRequest& request, const host::Bench& bench) : asked_(request), bench_(bench) {}

  std::vector<Finding> run() {
    Context context = bench_.context("audit " + std::to_string(asked_.seed));
    return asked_.mechanism ? try_mechanism(context) : try_samples(context);
  }

 private:
  Test test_of(Claim claim, double steps, std::size_t trials) const {
    claim.epsilon = asked_.claim.value_or(claim.epsilon);
    claim.delta = asked_.delta.value_or(claim.delta);
    claim = over_steps(claim, steps);
    if (steps > 1 && promises_nothing(claim)) {
      throw BadInput(fmt::format(
          "the inputs are {:g} steps apart, over which the claim promises nothing: its epsilon "
          "grows to {:g} and its delta to {:g}. Give closer ‹inputs›",
          steps, claim.epsilon, claim.delta));
    }
    return {.epsilon = claim.epsilon,
            .delta = claim.delta,
            .confidence = 1 - ((1 - asked_.confidence) / static_cast<double>(trials)),
            .bits = asked_.bits,
            .steps = steps};
  }

  std::vector<Finding> try_samples(Context& context) const {
    const Value reading = Value::table(asked_.reading);
    tables::TableOptions options = tables::table_options_from(reading);
    if (reading.find("missing") != nullptr && options.missing == tables::Missing::drop) {
      context.warn("‹missing› drop has no effect: a missing value is an outcome like any other");
    }
    options.missing = tables::Missing::outcome;
    bench_.begin("testing the samples");
    const auto read = [&](const Data& data) {
      return tables::read_table(tables::data_named(data.name(), bench_.host.raw()), options,
                                context);
    };
    const Frame first = read(asked_.samples[0]);
    return {
        leaklab::audit::try_samples(first, read(asked_.samples[1]), test_of({}, 1, 1), context)};
  }

  // It stops at the first violation.
  std::vector<Finding> try_mechanism(Context& context) {
    const host::Plugin& plugin =
        bench_.host.catalog().get(Kind::mechanism, asked_.mechanism.value_or(""));
    settings_ = host::settings_from(asked_.overrides, plugin, asked_.settings);
    if (create<Mechanism>(asked_.mechanism.value_or(""), settings_, context)
            .has(LEAKLAB_ABILITY_FIT)) {
      throw BadInput("this mechanism must first be fitted: use the measure dp_audit in a spec");
    }
    const std::vector<Trial> trials = plan(context);
    if (trials.empty()) throw BadInput(refusal_);
    std::vector<Finding> findings;
    bench_.begin("pairs of inputs", trials.size());
    for (const Trial& trial : trials) {
      const Test test = test_of(trial.claim, steps_within(trial.pair, trial.claim), trials.size());
      findings.push_back(try_pair(trial.mechanism, trial.pair, asked_.draws, test, context));
      bench_.advance();
      if (findings.back().violated()) break;
    }
    return findings;
  }

  std::vector<Trial> plan(Context& context) {
    std::vector<Trial> trials;
    const Value settings = Value::table(settings_);
    const auto add = [&](FrameView pair) {
      if (auto trial = prepare(pair, context)) trials.push_back(std::move(*trial));
    };
    if (!asked_.inputs.empty()) {
      add(typed_pair(asked_.inputs[0], asked_.inputs[1], settings));
      return trials;
    }
    bool takes_numbers = false;
    for (const Frame& shape : usual_shapes(settings)) {
      const std::optional<Trial> probe = prepare(shape, context);
      if (!probe) continue;
      // Noise for numbers lets categories pass, and is not blamed unless it claims them too.
      const bool categorical = shape[0].categorical();
      const bool claims_all =
          !std::isnan(probe->claim.epsilon) && probe->claim.neighbours == Claim::Neighbours::any;
      if (categorical && takes_numbers && !claims_all) continue;
      takes_numbers = takes_numbers || !categorical;
      for (const Frame& pair : usual_pairs(shape, probe->claim)) add(pair);
    }
    return trials;
  }

  // Nothing if the mechanism takes no such input, or there is no claim to test on it.
  std::optional<Trial> prepare(FrameView pair, Context& context) {
    Trial trial{
        Frame(pair), create<Mechanism>(asked_.mechanism.value_or(""), settings_, context), {}};
    try {
      trial.mechanism.prepare(pair, context);
      trial.mechanism.apply(pair, context);
      trial.claim = claim_of(trial.mechanism, context);
      return trial;
    } catch (const BadInput& error) {
      if (refusal_.empty()) refusal_ = error.what();
    } catch (const Skipped& reason) {
      if (refusal_.empty()) refusal_ = reason.what();
    }
    return std::nullopt;
  }

  Claim claim_of(const Mechanism& mechanism, Context& context) const {
    Claim claim{.neighbours = Claim::Neighbours::l1};
    std::string reason;
    try {
      if (mechanism.has(LEAKLAB_ABILITY_PRIVACY)) claim = mechanism.claim(context);
    } catch (const Skipped& skipped) {
      reason = std::string(" (") + skipped.what() + ")";
    }
    if (!asked_.claim && std::isnan(claim.epsilon)) {
      throw Skipped("the mechanism makes no claim" + reason + "; give one with ‹claim› E");
    }
    claim.neighbours = asked_.neighbours.value_or(claim.neighbours);
    claim.sensitivity = asked_.sensitivity.value_or(claim.sensitivity > 0 ? claim.sensitivity : 1);
    return claim;
  }

  const AuditRequest& asked_;
  const host::Bench& bench_;
  Settings settings_;
  std::string refusal_;  // why the first input that could not be tried was not
};

}  // namespace

Audit audit(const AuditRequest& request, const host::Bench& bench) {
  check(request);
  return {Auditor(request, bench).run(), request.confidence};
}

}  // namespace leaklab::audit
